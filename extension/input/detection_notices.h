// What a model says when its log could not answer the question. Other models say nothing.
#pragma once

#include "core/model/model.h"

namespace influence::pg {

inline void notice_if_no_influence(const Summary& summary) {
  if (text_in(summary, "detects_influence") != "f") return;
  notify("the model's log shows no detectable influence, so its weights and any ranking from them may be chance");
}

inline void notice_if_no_content(const Summary& summary) {
  if (text_in(summary, "detects_content") != "f") return;
  notify("the model's log shows no detectable effect of content, so any ranking of features may be chance");
}

}  // namespace influence::pg
