#include "sql/module.hpp"

#include <fmt/core.h>

namespace skein::sql {
namespace {

struct VirtualTable : sqlite3_vtab {
  Module* module = nullptr;
  const tables::Table* table = nullptr;
};

// It has either a scan or a search.
struct Cursor : sqlite3_vtab_cursor {
  [[nodiscard]] VirtualTable& owner() const { return *static_cast<VirtualTable*>(pVtab); }

  void advance() {
    if (scan) {
      has_row = scan->next();
      return;
    }
    const int status = sqlite3_step(search.get());
    check(sqlite3_db_handle(search.get()), status);
    has_row = status == SQLITE_ROW;
  }

  std::unique_ptr<Scan> scan;
  Statement search{nullptr, sqlite3_finalize};
  const Plan* searched = nullptr;
  bool has_row = false;
};

// No exception may pass through SQLite.
int guarded(Module& module, auto&& work) {
  try {
    work();
    return SQLITE_OK;
  } catch (const std::exception&) {
    module.failure = std::current_exception();
    return SQLITE_ERROR;
  }
}

int connect(sqlite3* connection, void* module, int /*count*/, const char* const* words,
            sqlite3_vtab** result, char** /*error*/) {
  const tables::Table* table = tables::find_table(words[2]);
  if (table == nullptr) return SQLITE_ERROR;
  const int status =
      sqlite3_declare_vtab(connection, ("create table t" + declaration_of(*table)).c_str());
  if (status == SQLITE_OK) *result = new VirtualTable{{}, static_cast<Module*>(module), table};
  return status;
}

int create(sqlite3* connection, void* module, int count, const char* const* words,
           sqlite3_vtab** result, char** error) {
  return connect(connection, module, count, words, result, error);
}

int disconnect(sqlite3_vtab* table) {
  delete static_cast<VirtualTable*>(table);
  return SQLITE_OK;
}

std::optional<Comparison> comparison_of(sqlite3_index_info* info, int index) {
  const auto& term = info->aConstraint[index];
  if (term.usable == 0 || term.iColumn < 0 ||
      sqlite3_stricmp(sqlite3_vtab_collation(info, index), "binary") != 0)
    return std::nullopt;
#if SQLITE_VERSION_NUMBER >= 3038000
  // A list would be a search for each of its values.
  if (sqlite3_vtab_in(info, index, -1) != 0) return std::nullopt;
#endif
  constexpr std::array codes = {SQLITE_INDEX_CONSTRAINT_EQ, SQLITE_INDEX_CONSTRAINT_LT,
                                SQLITE_INDEX_CONSTRAINT_LE, SQLITE_INDEX_CONSTRAINT_GT,
                                SQLITE_INDEX_CONSTRAINT_GE};
  const auto* code = std::ranges::find(codes, term.op);
  return code == codes.end() ? std::nullopt
                             : std::optional(static_cast<Comparison>(code - codes.begin()));
}

int choose_plan(sqlite3_vtab* base, sqlite3_index_info* info) {
  const VirtualTable& own = *static_cast<VirtualTable*>(base);
  Plan plan = {own.table, info->colUsed};
  double rows = own.table->need == tables::Need::catalog ? 100 : 1e6;
  // An index can use nothing after a range.
  for (const bool is_equal : {true, false}) {
    for (int i = 0; i < info->nConstraint; ++i) {
      const std::optional<Comparison> comparison = comparison_of(info, i);
      if (!comparison || (comparison == Comparison::equal) != is_equal) continue;
      const size_t column = info->aConstraint[i].iColumn;
      plan.terms.emplace_back(column, *comparison);
      plan.used_columns |= uint64_t{1} << column;
      info->aConstraintUsage[i].argvIndex = static_cast<int>(plan.terms.size());
      const bool is_key = is_equal && own.table->columns[column].name.ends_with("id");
      rows = is_key ? 1 : std::max(rows / 1.5, 1.0);
    }
  }
  // Zones are the table to stream, and the others those to copy.
  info->estimatedCost = rows + (own.table->need == tables::Need::own_zones ? 100 : 0);
  info->estimatedRows = static_cast<sqlite3_int64>(rows);
  info->idxNum = static_cast<int>(own.module->plans.size());
  own.module->plans.push_back(std::move(plan));
  return SQLITE_OK;
}

std::vector<Condition> conditions_of(const Plan& plan, sqlite3_value** values) {
  std::vector<Condition> conditions;
  for (const auto& [column, comparison] : plan.terms) {
    sqlite3_value* value = *values++;
    const int type = sqlite3_value_type(value);
    if (type == SQLITE_INTEGER)
      conditions.push_back(
          {column, comparison, static_cast<long double>(sqlite3_value_int64(value))});
    if (type == SQLITE_FLOAT)
      conditions.push_back(
          {column, comparison, static_cast<long double>(sqlite3_value_double(value))});
    if (type != SQLITE_TEXT) continue;
    const auto* text = reinterpret_cast<const char*>(sqlite3_value_text(value));
    conditions.push_back({column, comparison, std::string(text, sqlite3_value_bytes(value))});
  }
  return conditions;
}

int start(sqlite3_vtab_cursor* base, int number, const char* /*text*/, int count,
          sqlite3_value** values) {
  Cursor& cursor = *static_cast<Cursor*>(base);
  Module& module = *cursor.owner().module;
  return guarded(module, [&] {
    Plan& plan = module.plans.at(number);
    cursor.scan.reset();
    if (plan.searches++ == 0) {
      cursor.scan = std::make_unique<Scan>(module.traces, *plan.table, conditions_of(plan, values));
    } else {
      if (std::exchange(cursor.searched, &plan) != &plan)
        cursor.search = module.copies.search(plan);
      sqlite3_reset(cursor.search.get());
      for (int i = 0; i < count; ++i) sqlite3_bind_value(cursor.search.get(), i + 1, values[i]);
    }
    cursor.advance();
  });
}

int give_cell(sqlite3_vtab_cursor* base, sqlite3_context* result, int column) {
  const Cursor& cursor = *static_cast<Cursor*>(base);
  if (!cursor.scan) {
    sqlite3_result_value(result, sqlite3_column_value(cursor.search.get(), column));
    return SQLITE_OK;
  }
  const tables::Cell& cell = (*cursor.scan)[column];
  if (const auto* integer = std::get_if<int64_t>(&cell)) sqlite3_result_int64(result, *integer);
  if (const auto* real = std::get_if<double>(&cell)) sqlite3_result_double(result, *real);
  if (const auto* text = std::get_if<std::string_view>(&cell)) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): SQLite's macro
    sqlite3_result_text64(result, text->empty() ? "" : text->data(), text->size(), SQLITE_TRANSIENT,
                          SQLITE_UTF8);
  }
  return SQLITE_OK;
}

constexpr sqlite3_module methods = {
    .xCreate = create,
    .xConnect = connect,
    .xBestIndex = choose_plan,
    .xDisconnect = disconnect,
    .xDestroy = disconnect,
    .xOpen =
        [](sqlite3_vtab* /*table*/, sqlite3_vtab_cursor** result) {
          *result = new Cursor{};
          return SQLITE_OK;
        },
    .xClose =
        [](sqlite3_vtab_cursor* cursor) {
          delete static_cast<Cursor*>(cursor);
          return SQLITE_OK;
        },
    .xFilter = start,
    .xNext =
        [](sqlite3_vtab_cursor* base) {
          Cursor& cursor = *static_cast<Cursor*>(base);
          return guarded(*cursor.owner().module, [&] { cursor.advance(); });
        },
    .xEof =
        [](sqlite3_vtab_cursor* cursor) { return static_cast<Cursor*>(cursor)->has_row ? 0 : 1; },
    .xColumn = give_cell,
    .xRowid =
        [](sqlite3_vtab_cursor* base, sqlite3_int64* id) {
          const Cursor& cursor = *static_cast<Cursor*>(base);
          const auto last = static_cast<int>(cursor.owner().table->columns.size());
          *id =
              cursor.scan ? cursor.scan->row_id() : sqlite3_column_int64(cursor.search.get(), last);
          return SQLITE_OK;
        },
};

}  // namespace

void Module::create_tables(sqlite3* connection) {
  check(connection, sqlite3_create_module(connection, "skein", &methods, this));
  for (const tables::Table& table : tables::all_tables())
    execute(connection, fmt::format("create virtual table {} using skein", table.name));
}

}  // namespace skein::sql
