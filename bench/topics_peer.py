"""Fits one peer's LDA for bench/topics.py, which may run it under another Python: PEER TOPICS PASSES < bags.json."""

import json
import sys
import time
from typing import Any

Bags = list[list[tuple[int, int]]]


def fit_gensim(bags: Bags, topics: int, passes: int) -> tuple[float, Any]:
    from gensim.models import LdaModel

    start = time.perf_counter()
    model = LdaModel(bags, num_topics=topics, passes=passes, eval_every=None, random_state=0)
    return time.perf_counter() - start, model.get_topics()


def fit_sklearn(bags: Bags, topics: int, passes: int, online: bool) -> tuple[float, Any]:
    from scipy.sparse import csr_matrix
    from sklearn.decomposition import LatentDirichletAllocation

    rows, terms, counts = zip(*((row, term, count) for row, bag in enumerate(bags) for term, count in bag))
    matrix = csr_matrix((counts, (rows, terms)))
    model = LatentDirichletAllocation(topics, max_iter=passes, total_samples=len(bags), random_state=0)
    start = time.perf_counter()
    if online:
        for _ in range(passes):
            model.partial_fit(matrix)
    else:
        model.fit(matrix)  # which adds a pass to compute the perplexity
    return time.perf_counter() - start, model.components_


if __name__ == "__main__":
    peer, task = sys.argv[1], (json.load(sys.stdin), int(sys.argv[2]), int(sys.argv[3]))
    seconds, weights = fit_gensim(*task) if peer == "gensim" else fit_sklearn(*task, peer.endswith("online"))
    json.dump({"seconds": seconds, "top_terms": (-weights).argsort()[:, :10].tolist()}, sys.stdout)
