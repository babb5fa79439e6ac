#include "extension/input/row_stream.h"

#include "extension/postgres/encoding.h"

namespace influence::pg {
namespace {

// The executor calls `receive`, so an exception is parked here until the executor has returned.
struct Receiver : DestReceiver {
  Span<Column> columns;
  const std::vector<bool>& present;
  const std::string& source_name;
  const std::function<void(Row)>& visit;

  std::vector<std::pair<ValueDecoder, Value*>> decoders{};
  std::vector<Value> row{};
  MemoryContext row_context = nullptr;
  uint64_t rows = 0;
  std::exception_ptr exception{};

  template <class Action>
  bool without_throwing(const Action& action) noexcept {
    try {
      action();
    } catch (...) {
      exception = std::current_exception();
    }
    return !exception;
  }

  void make_decoders(TupleDesc description) {
    row.resize(columns.size());
    for (size_t column = 0; column < columns.size(); ++column) {
      if (!present[column]) continue;
      const int position = static_cast<int>(decoders.size());
      if (position >= description->natts) throw std::logic_error("a query lacks a column");
      decoders.emplace_back(columns[column].decoder(TupleDescAttr(description, position)->atttypid, source_name),
                            &row[column]);
    }
  }

  bool receive(TupleTableSlot* slot) {
    constexpr uint64_t kRowsPerReport = 1 << 16;
    if (exception) return false;
    slot_getsomeattrs(slot, static_cast<int>(decoders.size()));
    if (!row_context->isReset) MemoryContextReset(row_context);
    MemoryContext context = MemoryContextSwitchTo(row_context);
    for (size_t index = 0; index < decoders.size(); ++index) {
      decoders[index].first.decode(slot->tts_values[index], slot->tts_isnull[index], *decoders[index].second);
    }
    const bool go_on = without_throwing([&] {
      if (++rows % kRowsPerReport == 0) report_progress("reading rows");
      visit(row);
    });
    MemoryContextSwitchTo(context);
    rethrow_postgres_error();
    return go_on;
  }

  // PostgreSQL has not cleaned up after its own error, so the executor must not carry on.
  void rethrow_postgres_error() {
    if (!exception) return;
    ErrorData* error = nullptr;
    try {
      std::rethrow_exception(exception);
    } catch (const PostgresError& caught) {
      error = caught.data;
    } catch (...) {
      return;
    }
    ReThrowError(error);
  }
};

constexpr DestReceiver kCallbacks{
    [](TupleTableSlot* slot, DestReceiver* self) { return static_cast<Receiver*>(self)->receive(slot); },
    [](DestReceiver* self, int /*operation*/, TupleDesc description) {
      auto* receiver = static_cast<Receiver*>(self);
      receiver->without_throwing([&] { receiver->make_decoders(description); });
      receiver->rethrow_postgres_error();
    },
    [](DestReceiver*) {}, [](DestReceiver*) {}, DestNone};

}  // namespace

void stream_rows(const std::string& query, Span<Column> columns, const std::vector<bool>& present,
                 const std::string& source_name, const std::function<void(Row)>& visit) {
  Receiver receiver{kCallbacks, columns, present, source_name, visit};
  pg_call([&] {
    receiver.row_context = AllocSetContextCreate(CurrentMemoryContext, "pg_influence input", ALLOCSET_DEFAULT_SIZES);
    SPIExecuteOptions options{};
    options.read_only = true;
    options.dest = &receiver;
    SPI_execute_extended(server_cstring(query), &options);
  });
  if (receiver.exception) std::rethrow_exception(receiver.exception);
}

}  // namespace influence::pg
