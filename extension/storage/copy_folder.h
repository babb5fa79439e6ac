// The folder of the models' shared copies. Any backend may remove any file in it at any time: those who have mapped one
// keep their mapping, and the next to need it makes it again.
#pragma once

#include <filesystem>

#include "extension/postgres/api.h"

namespace influence::pg {

// The file for some arrays of one version of a model in this database.
std::filesystem::path copy_path(Oid table, uint64_t version, const std::string& name);

// Removes the files of dropped tables and databases.
void sweep_copies();

// Makes room for a new file, by removing other versions of its model and then the models used least lately. False if
// it would pass the limit all the same, or take much of the free disk.
bool make_room_for_copy(const std::filesystem::path& path, uint64_t bytes);

}  // namespace influence::pg
