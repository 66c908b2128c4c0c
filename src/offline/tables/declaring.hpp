// How a table is declared: a function that gathers its rows from a portion, and for each column a
// name, a type, a description and where its value comes from.
#pragma once

#include "model/values.hpp"
#include "tables/tables.hpp"

namespace skein::tables {

std::vector<Table> process_tables();
std::vector<Table> event_tables();
std::vector<Table> gpu_tables();
std::vector<Table> stack_tables();
std::vector<Table> request_tables();

// What most rows are: one event, and whose it is.
template <class Event>
struct Row {
  const Event* event;
  const Owner* owner;
  const Portion* portion;
  Context* context;

  const Event& operator*() const { return *event; }
  const Event* operator->() const { return event; }

  [[nodiscard]] const Site& site() const {
    if constexpr (std::is_same_v<Event, Zone>) {
      return portion->sites[event->site];
    } else {
      return event->site;
    }
  }
  [[nodiscard]] Args args() const {
    if constexpr (std::is_same_v<Event, Zone>) {
      return portion->parcel->args_of(*event);
    } else {
      return event->args;
    }
  }
};

template <class Event>
const Owner& owner_of(const Event& event, const Context& context) {
  if constexpr (std::is_same_v<Event, CounterSample>) {
    return context.of_process(context.catalog.process_of(event).key);
  } else if constexpr (std::is_same_v<Event, Process>) {
    return context.of_process(event.key);
  } else if constexpr (requires { event.thread; }) {
    return context.of_thread(event.thread);
  } else if constexpr (requires { event.queue; }) {
    return context.of_process(context.catalog.queues.at(event.queue).process);
  } else if constexpr (requires { event.process; }) {
    return context.of_process(event.process);
  } else {
    return context.nobody;
  }
}

// Gathers a row for each event of that type.
template <class Event>
std::vector<Row<Event>> each(const Portion& portion, Context& context) {
  std::vector<Row<Event>> rows;
  rows.reserve(portion.rows<Event>().size());
  for (const Event& event : portion.rows<Event>())
    rows.push_back({&event, &owner_of(event, context), &portion, &context});
  return rows;
}

// A column that several tables have.
template <class Get>
struct Shared {
  Column column;
  Get get;
  bool is_for_csv = false;
};

template <class Get>
constexpr Shared<Get> shared(std::string_view name, Type type, std::string_view text, Get get) {
  return {{name, type, text}, get};
}

// `type` is `text` for what is to be quoted.
template <class Get>
constexpr Shared<Get> for_csv(std::string_view name, Type type, Get get) {
  return {{name, type, ""}, get, true};
}

template <class AnyRow>
struct Declared {
  // `get` is a member of the row's event, or a function of the row.
  Declared(std::string_view name, Type type, std::string_view description, auto get)
      : column{name, type, description}, fill([get](std::span<const AnyRow> rows, Cell* cells) {
          // In place, since copying a variant that was just made stalls the processor.
          for (const AnyRow& row : rows) new (cells++) Cell(cell_of(std::invoke(get, row)));
        }) {}

  template <class Get>
  Declared(const Shared<Get>& given)  // NOLINT(*-explicit-*): it stands in lists of columns
      : Declared(given.column.name, given.column.type, given.column.description, given.get) {
    is_for_csv = given.is_for_csv;
  }

  Column column;
  std::function<void(std::span<const AnyRow>, Cell*)> fill;
  bool is_for_csv = false;  // such columns come last
};

template <class AnyRow>
Table table(std::string_view name, std::string_view description,
            std::vector<AnyRow> (*gather)(const Portion&, Context&),
            const std::type_identity_t<std::vector<Declared<AnyRow>>>& columns) {
  Table made = {name, description};
  for (const Declared<AnyRow>& one : columns)
    (one.is_for_csv ? made.csv_columns : made.columns).push_back(one.column);
  made.fill = [=](const Portion& portion, Context& context, ColumnSet wanted, Cells& cells) {
    const std::vector<AnyRow> rows = gather(portion, context);
    if (rows.empty()) return size_t{0};
    context.arena.clear();
    cells.resize(std::max(cells.size(), columns.size()));
    for (size_t i = 0; i < columns.size(); ++i) {
      if ((wanted & only(i)) == 0) continue;
      cells[i].resize(rows.size());
      columns[i].fill(rows, cells[i].data());
    }
    return rows.size();
  };
  return made;
}

Cell unless_zero(auto number) {
  return number == decltype(number){} ? Cell() : cell_of(number);
}

inline Cell unless_empty(std::string_view text) {
  return text.empty() ? Cell() : text;
}

// For a member that is NULL where it is zero.
constexpr auto or_null(auto member) {
  return [member](const auto& row) { return unless_zero((*row).*member); };
}

namespace column {

using enum Type;

constexpr auto pid_of = [](const auto& row) { return row.owner->pid; };
constexpr auto tid_of = [](const auto& row) { return row.owner->tid; };
constexpr auto kind_word = [](const auto& row) { return name_of(row->kind); };

constexpr auto id = shared("id", integer, "Unique among all events of the trace",
                           [](const auto& row) { return row->id; });
constexpr auto process = shared("process", integer, "The process's id", pid_of);
constexpr auto thread = shared("thread", integer, "The thread's id", tid_of);
constexpr auto rank = shared("rank", integer, "The process's rank in its job, or NULL",
                             [](const auto& row) { return row.owner->rank; });
constexpr auto process_key =
    shared("process_key", integer, "Tells processes apart even if their ids repeat",
           [](const auto& row) { return row.owner->key; });
constexpr auto name =
    shared("name", text, "Its name", [](const auto& row) { return std::string_view(row->name); });
constexpr auto site_name =
    shared("name", text, "Its name", [](const auto& row) { return row.site().name; });
constexpr auto category = shared("category", text, "Its category, or an empty text",
                                 [](const auto& row) { return row.site().category; });
constexpr auto start =
    shared("start_ns", integer, "When it began", [](const auto& row) { return row->start; });
constexpr auto duration = shared("dur_ns", integer, "How long it lasted", [](const auto& row) {
  if constexpr (requires { row->duration; }) {
    return row->duration;
  } else {
    return row->end - row->start;
  }
});
constexpr auto time =
    shared("time_ns", integer, "When it happened", [](const auto& row) { return row->time; });
constexpr auto unfinished =
    shared("unfinished", integer, "1 if it had not ended when its thread or the trace did",
           [](const auto& row) { return row->unfinished; });
constexpr auto args = for_csv("args", text, [](const auto& row) {
  std::string object;
  if (!row.args().empty()) append_json_object(object, row.args());
  return row.context->arena.copy(object);
});

}  // namespace column
}  // namespace skein::tables
