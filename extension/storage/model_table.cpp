#include "extension/storage/model_table.h"

#include "core/base/sort.h"
#include "extension/postgres/encoding.h"

namespace influence::pg {
namespace {

// InvalidAttrNumber unless the table has such a stored column.
AttrNumber find_column(TupleDesc description, const char* name, Oid type) {
  for (int index = 0; index < description->natts; ++index) {
    const auto* column = TupleDescAttr(description, index);
    if (strcmp(NameStr(column->attname), name) == 0 && column->atttypid == type && column->attgenerated == 0) {
      return column->attnum;
    }
  }
  return InvalidAttrNumber;
}

int count_columns(TupleDesc description) {
  int count = 0;
  for (int index = 0; index < description->natts; ++index)
    count += TupleDescAttr(description, index)->attisdropped ? 0 : 1;
  return count;
}

// Null if the table is fit. For use inside pg_call.
const char* shape_problem(Relation relation, bool has_both_columns) {
  if (relation->rd_rel->relkind != RELKIND_RELATION || RELATION_IS_OTHER_TEMP(relation))
    return "it is not a plain table";
  if (!has_both_columns || count_columns(RelationGetDescr(relation)) != 2) return "it has other columns";
  if (relation->rd_tableam != GetHeapamTableAmRoutine()) return "it is not a heap table";
  const Oid table = RelationGetRelid(relation);
  if (has_superclass(table) || find_inheritance_children(table, NoLock) != NIL) return "it has a parent or a child";
  return nullptr;
}

}  // namespace

std::string table_name(Oid table) {
  return pg_string(
      [&] { return quote_qualified_identifier(get_namespace_name(get_rel_namespace(table)), get_rel_name(table)); });
}

// Whatever an exception leaves open is released when the error aborts the transaction.
ModelTable::ModelTable(Oid table) : table_(table), name_(table_name(table)) {
  if (pg_call([&] { return pg_class_aclcheck(table, GetUserId(), ACL_SELECT); }) != ACLCHECK_OK) {
    throw Error(Fault::kNotPermitted, "permission denied for model " + name_,
                "Its owner can share it with GRANT SELECT ON " + name_ + ".");
  }
  Relation relation = pg_call([&] { return RelationIdGetRelation(table); });
  check_shape(relation);
  if (pg_call([&] { return check_enable_rls(table, InvalidOid, true); }) == RLS_ENABLED) {
    throw Error(Fault::kNotAModel, "row security applies to you on " + name_ + ", but a model is only read whole",
                "Its owner can run ALTER TABLE " + name_ +
                    " DISABLE ROW LEVEL SECURITY. If an event trigger forces it on new tables, exempt this one.");
  }
  file_ = relation->rd_rel->relfilenode;
  list_chunks(relation);
  pg_call([&] { RelationClose(relation); });
}

void ModelTable::check_shape(Relation relation) {
  chunk_column_ = find_column(RelationGetDescr(relation), kChunkColumn, INT4OID);
  bytes_column_ = find_column(RelationGetDescr(relation), kBytesColumn, BYTEAOID);
  const bool has_both_columns = chunk_column_ != InvalidAttrNumber && bytes_column_ != InvalidAttrNumber;
  if (const char* problem = pg_call([&] { return shape_problem(relation, has_both_columns); })) {
    throw Error(Fault::kNotAModel, name_ + " is not a model table: " + problem,
                "Set model to a table that calt_train or calt_define made, or to a new name when you build one.");
  }
}

void ModelTable::list_chunks(Relation relation) {
  // Despite its name this scans any table, and it keeps its signature across major versions.
  SysScanDesc scan =
      pg_call([&] { return systable_beginscan(relation, InvalidOid, false, GetActiveSnapshot(), 0, nullptr); });
  Chunk chunk{};
  while (pg_call([&] {
    HeapTuple row = systable_getnext(scan);
    if (row == nullptr) return false;
    TupleDesc description = RelationGetDescr(relation);
    bool is_null = false;
    const Datum number = heap_getattr(row, chunk_column_, description, &is_null);
    chunk = {is_null || heap_attisnull(row, bytes_column_, description) ? -1 : DatumGetInt32(number),
             HeapTupleHeaderGetRawXmin(row->t_data), row->t_self};
    return true;
  })) {
    chunks_.push_back(chunk);
  }
  pg_call([&] { systable_endscan(scan); });
  sort_cancellably(chunks_, [](const Chunk& left, const Chunk& right) { return left.number < right.number; });
}

std::string_view ModelTable::fetch(size_t chunk) {
  if (chunks_[chunk].number != static_cast<int64_t>(chunk)) throw_corrupt("a chunk is missing or repeated");
  pg_call([&] {
    if (fetched_ != nullptr) pfree(fetched_);
    Relation relation = table_open(table_, NoLock);
    TupleTableSlot* slot = table_slot_create(relation, nullptr);
    if (!table_tuple_fetch_row_version(relation, &chunks_[chunk].place, GetActiveSnapshot(), slot)) {
      elog(ERROR, "a chunk of a model vanished");
    }
    bool is_null = false;
    fetched_ = DatumGetByteaPCopy(slot_getattr(slot, bytes_column_, &is_null));
    ExecDropSingleTupleTableSlot(slot);
    table_close(relation, NoLock);
  });
  return {VARDATA(fetched_), VARSIZE(fetched_) - VARHDRSZ};
}

// The header is part of the key because a table truncated in the transaction that made it reuses its file and places.
std::string ModelTable::version_key() {
  std::string key = std::to_string(file_);
  for (const Chunk& chunk : chunks_) {
    key.append(reinterpret_cast<const char*>(&chunk.xmin), sizeof chunk.xmin);
    key.append(reinterpret_cast<const char*>(&chunk.place), sizeof chunk.place);
  }
  return key.append(fetch(0).substr(0, kChunkBytes));
}

ArchiveReader ModelTable::archive() {
  return {chunks_.size(), [this](size_t chunk) { return fetch(chunk); }};
}

}  // namespace influence::pg
