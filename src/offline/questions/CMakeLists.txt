skein_library(questions
  SOURCES narrow.cpp report.cpp sections.cpp
          budget/blame.cpp budget/causes.cpp budget/figures.cpp budget/judge.cpp
          budget/judge_input.cpp budget/judge_locks.cpp budget/judge_processes.cpp
          budget/ledger.cpp budget/section.cpp
          comparison/figures.cpp comparison/statistics.cpp comparison/text.cpp
          critical_path/figures.cpp critical_path/section.cpp
          diagnosis/causes.cpp diagnosis/reconcile.cpp diagnosis/section.cpp diagnosis/unknowns.cpp
          efficiency/figures.cpp efficiency/section.cpp
          failures/figures.cpp failures/section.cpp
          gpu/advice.cpp gpu/causes.cpp gpu/device_use.cpp gpu/figures.cpp gpu/hta_conventions.cpp
          gpu/launch_places.cpp gpu/outliers.cpp gpu/queue_waits.cpp gpu/section.cpp
          locks/causes.cpp locks/figures.cpp locks/section.cpp
          memory/causes.cpp memory/checkpoints.cpp memory/figures.cpp memory/growth.cpp
          memory/resident.cpp memory/section.cpp memory/trend.cpp
          path/activities.cpp path/cast.cpp path/meanings.cpp path/process_tree.cpp path/pursuit.cpp
          path/scenes.cpp path/wakers.cpp
          ranks/causes.cpp ranks/figures.cpp ranks/imbalance.cpp ranks/section.cpp
          requests/causes.cpp requests/explanation.cpp requests/explanation_json.cpp
          requests/explanation_text.cpp requests/figures.cpp requests/generation.cpp
          requests/generation_section.cpp requests/latencies.cpp requests/section.cpp
          samples/figures.cpp samples/section.cpp
          shared/distribution.cpp shared/history.cpp shared/own_code.cpp shared/places.cpp
          shared/spread.cpp shared/time_totals.cpp
          start_up/causes.cpp start_up/figures.cpp start_up/section.cpp
          steps/causes.cpp steps/figures.cpp steps/hitches.cpp steps/repetition.cpp
          steps/section.cpp
          totals/figures.cpp totals/section.cpp
          waits/figures.cpp waits/section.cpp
  USES skein_index skein_render)
