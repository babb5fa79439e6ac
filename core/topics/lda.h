// Latent Dirichlet allocation by stepwise EM: each batch of texts is split among the topics by a Mixer, and the topics
// move part of the way towards what that batch says.
#pragma once

#include "core/topics/mixture.h"

namespace influence {

// The weight of each term in each topic, summed over the texts. There is a text, the texts are in random order, and
// none is empty or weighs more than kLongestText. Makes fewer topics if the texts use fewer terms.
TopicTable<float> fit_lda(const Bags& texts, uint32_t terms, uint32_t topics, uint64_t seed);

}  // namespace influence
