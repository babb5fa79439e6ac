#include "extension/storage/model_writer.h"

#include "core/model/codec.h"
#include "extension/postgres/encoding.h"
#include "extension/postgres/subtransaction.h"
#include "extension/storage/collapse.h"
#include "extension/storage/model_table.h"

namespace influence::pg {
namespace {

constexpr std::string_view kSourceSuffix = "_source";
constexpr std::array<std::string_view, 2> kDiffusionNames{"lt", "ic"};
// The advisory lock functions of SQL use 1 and 2, so no application's lock collides with ours.
constexpr uint16 kAdvisoryLockClass = 0x1F1;

void execute(const std::string& command, std::optional<std::pair<int32, std::string_view>> chunk = std::nullopt) {
  pg_call([&] {
    SPI_connect();
    std::array<Oid, 2> types{INT4OID, BYTEAOID};
    std::array<Datum, 2> values{};
    if (chunk) {
      const auto& [number, bytes] = *chunk;
      values = {Int32GetDatum(number),
                PointerGetDatum(cstring_to_text_with_len(bytes.data(), static_cast<int>(bytes.size())))};
    }
    SPI_execute_with_args(server_cstring(command), chunk ? 2 : 0, types.data(), values.data(), nullptr, false, 0);
    SPI_finish();
  });
}

// An older snapshot does not see the rows of a model made since, so DELETE would not raise this error.
void require_current_snapshot(Oid oid) {
  pg_call([] { PushActiveSnapshot(GetLatestSnapshot()); });
  const bool is_empty = ModelTable(oid).empty();
  pg_call([&] {
    PopActiveSnapshot();
    if (is_empty) return;
    ereport(ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
            errmsg("another transaction stored this model after this one began"), errhint("Retry the transaction."));
  });
}

// What storing a model would set off, or "". For use inside pg_call.
const char* code_run_by_writing(Relation relation) {
  if (relation->rd_rules != nullptr) return "a rule";
  for (int index = 0; relation->trigdesc != nullptr && index < relation->trigdesc->numtriggers; ++index) {
    const Trigger& trigger = relation->trigdesc->triggers[index];
    if (trigger.tgenabled != TRIGGER_DISABLED && (trigger.tgtype & (TRIGGER_TYPE_INSERT | TRIGGER_TYPE_DELETE)) != 0) {
      return psprintf(trigger.tgisinternal ? "a constraint's trigger, %s" : "the trigger %s",
                      quote_identifier(trigger.tgname));
    }
  }
  return "";
}

// A grant lets another role add a trigger, which would run with the writer's privileges. Nothing records who added it.
void require_plain_writes(Oid table, const std::string& name) {
  const std::string code = pg_string([&] {
    Relation relation = table_open(table, NoLock);
    const char* found = code_run_by_writing(relation);
    table_close(relation, NoLock);
    return found;
  });
  if (code.empty()) return;
  throw Error(Fault::kNotAModel, "storing a model in " + name + " would run " + code,
              "Drop it, wait for the tool that added it to finish, or choose another name with model => 'my_model'.");
}

// True of a published table without a primary key, such as a copy made by CREATE TABLE AS.
bool needs_replica_identity(Oid table) {
  try {
    run_read_only([&] {
      pg_call([&] {
        Relation relation = table_open(table, NoLock);
        CheckCmdReplicaIdentity(relation, CMD_DELETE);
        table_close(relation, NoLock);
      });
    });
  } catch (const PostgresError& error) {
    if (error.data->sqlerrcode != ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE) throw;
    return true;
  }
  return false;
}

std::string now_in_utc() {
  return pg_string([] {
    pg_tm time{};
    fsec_t fraction = 0;
    timestamp2tm(GetCurrentTimestamp(), nullptr, &time, &fraction, nullptr, nullptr);
    time.tm_isdst = 0;  // or the zone is left out, and the text reads back as local time
    auto* text = static_cast<char*>(palloc(MAXDATELEN + 1));
    EncodeDateTime(&time, fraction, true, 0, nullptr, USE_XSD_DATES, text);
    return text;
  });
}

}  // namespace

ModelWriter::ModelWriter(Call& call, std::initializer_list<const RowSource*> sources) : call_(call) {
  for (const RowSource* source : sources) {
    if (source != nullptr) sources_[source->argument() + std::string(kSourceSuffix)] = source->description();
  }
  const std::string name = call.is_null("model") ? kDefaultModel : call.text("model");
  List* parts = NIL;
  if (!pg_call([&] { return SplitIdentifierString(server_cstring(name), '.', &parts); }) || list_length(parts) < 1 ||
      list_length(parts) > 2) {
    throw Error(Fault::kInvalidArgument, "model " + quote(name) + " is not the name of a table",
                "Pass a name such as 'my_model' or 'my_schema.my_model'. Put an unusual name in double quotes.");
  }
  const RangeVar* table = nullptr;
  const Oid schema = pg_call([&] {
    PreventCommandIfReadOnly("a function that stores a model");
    table = makeRangeVarFromNameList(textToQualifiedNameList(cstring_to_text(server_cstring(name))));
    return RangeVarGetCreationNamespace(table);
  });
  const auto name_hash = static_cast<uint32>(Id{true, 0, table->relname}.hash());
  pg_call([&] {
    LOCKTAG tag;
    SET_LOCKTAG_ADVISORY(tag, MyDatabaseId, schema, name_hash, kAdvisoryLockClass);
    LockAcquire(&tag, ExclusiveLock, false, false);
    // One snapshot for all sources, taken after the wait so that it is no older than the previous writer's.
    PushCopiedSnapshot(GetTransactionSnapshot());
  });
  open_or_create(schema, table->relname);
}

void ModelWriter::open_or_create(Oid schema, const char* name) {
  const char* schema_name = pg_call([&] { return get_namespace_name(schema); });
  table_ = pg_string([&] { return quote_qualified_identifier(schema_name, name); });
  const auto require_owner = [&](Oid table) {
    if (table == InvalidOid || pg_call([&] {
          HeapTuple row = SearchSysCacheCopy1(RELOID, ObjectIdGetDatum(table));
          return row == nullptr || reinterpret_cast<Form_pg_class>(GETSTRUCT(row))->relowner == GetUserId();
        })) {
      return;
    }
    throw Error(Fault::kNotPermitted, "only the owner of " + table_ + " can replace it",
                "SET ROLE to its owner, or choose another name with model => 'my_model'.");
  };
  // Checked before the lock too, so that nobody can lock another role's table.
  require_owner(pg_call([&] { return get_relname_relid(name, schema); }));
  const auto lock_table = [&] {
    return pg_call([&] {
      return RangeVarGetRelid(makeRangeVar(pstrdup(schema_name), pstrdup(name), -1), RowExclusiveLock, true);
    });
  };
  const bool replace = call_.flag("replace");
  oid_ = lock_table();
  const bool is_new = oid_ == InvalidOid;
  if (is_new) {
    execute("CREATE TABLE " + table_ + " (" + kChunkColumn + " integer PRIMARY KEY, " + kBytesColumn +
            " pg_catalog.bytea NOT NULL) USING heap; ALTER TABLE " + table_ + " ALTER " + kBytesColumn +
            " SET STORAGE EXTERNAL");
    oid_ = lock_table();
  }
  // A new table is checked too, since an event trigger may have altered it.
  require_owner(oid_);
  ModelTable table(oid_);
  require_plain_writes(oid_, table_);
  if (is_new) return;
  if (table.empty()) require_current_snapshot(oid_);
  if (replace || table.empty()) return;
  stored_ = decode_summary(table.archive());
  check_same_sources();
}

void ModelWriter::check_same_sources() const {
  Summary old_sources = stored_;
  std::erase_if(old_sources, [](const auto& field) { return !field.first.ends_with(kSourceSuffix); });
  if (old_sources == sources_) return;
  throw Error(
      Fault::kModelExists, "model " + table_ + " was built from other sources",
      "calt_info shows them. Pass replace => true to overwrite it, or choose another name with model => 'my_model'.");
}

void ModelWriter::store(ModelData& model) {
  Summary& summary = model.summary;
  summary.insert(sources_.begin(), sources_.end());
  summary["trained_at"] = now_in_utc();
  summary["diffusion"] = kDiffusionNames[static_cast<size_t>(model.diffusion)];
  summary["nodes"] = std::to_string(model.nodes.size());
  summary["edges"] = std::to_string(model.graph.edge_count());
  summary["features"] = std::to_string(model.features.size());
  require_no_collapse(table_, stored_, summary);

  report_progress("storing the model");
  pg_call(PopActiveSnapshot);
  // Not a primary key, which the subscriber's copy would need too.
  if (needs_replica_identity(oid_)) execute("ALTER TABLE " + table_ + " REPLICA IDENTITY FULL");
  // Not TRUNCATE, which would show an empty table to a reader with an older snapshot.
  execute("DELETE FROM ONLY " + table_);
  const std::string insert = "INSERT INTO " + table_ + " (" + kChunkColumn + ", " + kBytesColumn + ") VALUES ($1, $2)";
  int32 number = 0;
  encode_model(model, [&](std::string_view bytes) { execute(insert, std::pair(number++, bytes)); });
  emit_summary(call_, table_, summary);
}

Diffusion read_diffusion(const Call& call) { return static_cast<Diffusion>(call.choice("diffusion", kDiffusionNames)); }

void emit_summary(Call& call, const std::string& model_name, const Summary& summary) {
  Result& result = call.result();
  std::vector<Cell> row{model_name};
  for (int column = 1; column < result.columns(); ++column) {
    const auto field = summary.find(result.column_name(column));
    row.push_back(field == summary.end() ? Cell(std::nullopt) : Cell(field->second));
  }
  result.add_row(row);
}

}  // namespace influence::pg
