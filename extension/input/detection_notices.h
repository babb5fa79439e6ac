// What a model says when its log could not answer the question. Other models say nothing.
#pragma once

#include "core/model/model.h"

namespace influence::pg {

inline bool failed_to_detect(const Summary& summary, const char* field) {
  const auto found = summary.find(field);
  return found != summary.end() && found->second == "f";
}

inline void notice_if_no_influence(const Summary& summary) {
  if (!failed_to_detect(summary, "detects_influence")) return;
  notify("the model's log shows no detectable influence, so its weights and any ranking from them may be chance");
}

inline void notice_if_no_content(const Summary& summary) {
  if (!failed_to_detect(summary, "detects_content")) return;
  notify("the model's log shows no detectable effect of content, so any ranking of features may be chance");
}

}  // namespace influence::pg
