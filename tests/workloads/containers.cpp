// C++: strings, maps, sorting, streams, a priority queue, and virtual calls through an expression tree.
#include "harness.h"
#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <queue>
#include <sstream>
#include <string>
#include <unordered_map>
#include <vector>

namespace {

struct Expression {
    virtual ~Expression() = default;
    virtual uint32_t at(uint32_t x) const = 0;
};

struct Variable : Expression {
    uint32_t offset = rnd(100);
    uint32_t at(uint32_t x) const override { return x + offset; }
};

std::unique_ptr<Expression> grow(int depth);

template <class Operator> struct Binary : Expression {
    std::unique_ptr<Expression> left, right;
    explicit Binary(int depth) : left(grow(depth)), right(grow(depth)) {}
    uint32_t at(uint32_t x) const override { return Operator()(left->at(x), right->at(x)); }
};

std::unique_ptr<Expression> grow(int depth) {
    if (depth == 0) return std::make_unique<Variable>();
    switch (rnd(3)) {
    case 0: return std::make_unique<Binary<std::plus<uint32_t>>>(depth - 1);
    case 1: return std::make_unique<Binary<std::multiplies<uint32_t>>>(depth - 1);
    default: return std::make_unique<Binary<std::bit_xor<uint32_t>>>(depth - 1);
    }
}

uint32_t evaluate(uint32_t hash) {
    auto tree = grow(10);
    for (uint32_t x = 0; x < 3000; x++) hash = mix(hash, tree->at(x));
    return hash;
}

std::string text;

uint32_t concordance(uint32_t hash) {
    std::map<std::string, std::vector<int>> places;
    std::istringstream words(text);
    int place = 0;
    for (std::string word; words >> word;) places[word].push_back(place++);

    std::vector<std::pair<int, std::string>> ranking;
    for (const auto &[word, list] : places) ranking.emplace_back(-static_cast<int>(list.size()), word);
    std::sort(ranking.begin(), ranking.end());
    std::ostringstream report;
    for (const auto &[count, word] : ranking)
        report << word << ' ' << -count << ' ' << places[word].back() << '\n';
    std::string result = report.str();
    return mix_bytes(hash, result.data(), result.size());
}

uint32_t shortest_paths(uint32_t hash) {
    using Step = std::pair<uint32_t, uint32_t>; // Distance, node.
    constexpr uint32_t nodes = 60000;
    std::vector<std::vector<Step>> edges(nodes);
    for (uint32_t i = 0; i < 5 * nodes; i++) {
        uint32_t length = 1 + rnd(1000);
        edges[i % nodes].emplace_back(length, rnd(nodes));
    }
    std::unordered_map<uint32_t, uint32_t> settled;
    std::priority_queue<Step, std::vector<Step>, std::greater<Step>> frontier;
    for (frontier.emplace(0, 0); !frontier.empty();) {
        auto [distance, node] = frontier.top();
        frontier.pop();
        if (!settled.emplace(node, distance).second) continue;
        hash = mix(hash, distance ^ node);
        for (auto [length, next] : edges[node]) frontier.emplace(distance + length, next);
    }
    return hash;
}

} // namespace

static void setup(void) { text = reinterpret_cast<const char *>(make_text(1 << 20)); }

static uint32_t run_round(void) {
    rnd_state = 1;
    return shortest_paths(concordance(evaluate(0)));
}
