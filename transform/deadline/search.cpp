#include "transform/deadline/search.hpp"

#include <algorithm>
#include <set>

namespace kpnc {
namespace {

size_t retiming_count(const DesignSpace& space, Technique technique) {
  return technique == Technique::Striping ? 1 : space.retimings().size();
}

std::vector<int64_t> factors_of(const DesignSpace& space, Technique technique) {
  return technique == Technique::Retiming ? std::vector<int64_t>{1} : space.factors();
}

Choice choice_of(std::vector<Design> designs) {
  Cost total;
  for (const Design& design : designs) total = total + design.cost;
  return {std::move(designs), total};
}

bool is_faster(const Design& a, const Design& b) {
  return std::pair(a.cost.time(), a.cost.code_size) < std::pair(b.cost.time(), b.cost.code_size);
}

// Keeps the items that no other beats in both code size and `slowness`, by rising size.
template <typename Item, typename Slowness>
void keep_unbeaten(std::vector<Item>& items, Slowness slowness) {
  std::stable_sort(items.begin(), items.end(), [&](const Item& a, const Item& b) {
    return std::pair(a.cost.code_size, slowness(a.cost)) < std::pair(b.cost.code_size, slowness(b.cost));
  });
  std::vector<Item> kept;
  for (Item& item : items) {
    if (kept.empty() || slowness(item.cost) < slowness(kept.back().cost)) kept.push_back(std::move(item));
  }
  items = std::move(kept);
}

int64_t cycles_of(const Cost& cost) { return cost.cycles; }

// The Pareto front of the ways to extend one of the choices by a design for one more nest.
std::vector<Choice> extended(const std::vector<Choice>& choices, const std::vector<Design>& designs) {
  struct Pair {
    const Choice* choice;
    const Design* design;
    Cost cost;
  };
  std::vector<Pair> pairs;
  for (const Choice& choice : choices) {
    for (const Design& design : designs) pairs.push_back({&choice, &design, choice.cost + design.cost});
  }
  keep_unbeaten(pairs, cycles_of);
  std::vector<Choice> longer;
  for (const Pair& pair : pairs) {
    longer.push_back({pair.choice->designs, pair.cost});
    longer.back().designs.push_back(*pair.design);
  }
  return longer;
}

class GreedySearch {
 public:
  GreedySearch(std::vector<DesignSpace>& spaces, Technique technique)
      : spaces_(spaces), technique_(technique) {
    std::vector<Design> designs;
    for (DesignSpace& space : spaces) {
      factors_.push_back(factors_of(space, technique)[0]);
      designs.push_back(std::ranges::min(space.designs(0, factors_.back()), is_faster));
    }
    steps_ = {choice_of(designs)};
  }

  std::vector<Choice> search(int64_t deadline) && {
    while (present().cost.time() > deadline) {
      best_.reset();
      consider_retiming();
      for (size_t nest = 0; nest < spaces_.size(); ++nest) consider_striping(nest);
      if (!best_) break;
      steps_.push_back(best_->choice);
      factors_ = best_->factors;
    }
    return std::move(steps_);
  }

 private:
  struct Move {
    Choice choice;
    std::vector<int64_t> factors;
    double price;
  };

  const Choice& present() const { return steps_.back(); }

  // Keeps the move if it is the cheapest so far. Returns whether it saves any time.
  bool consider(const Choice& choice, const std::vector<int64_t>& factors) {
    const int64_t saved = present().cost.time() - choice.cost.time();
    if (saved <= 0) return false;
    const double price =
        static_cast<double>(choice.cost.code_size - present().cost.code_size) / static_cast<double>(saved);
    if (!best_ || price < best_->price) best_ = Move{choice, factors, price};
    return true;
  }

  // The fastest design of the nest with at most this period. Along each loop, only the first retiming that
  // fits is tried.
  std::optional<Design> retimed_to(size_t nest, int64_t period) {
    DesignSpace& space = spaces_[nest];
    std::optional<Design> fastest;
    std::set<size_t> tried;
    for (size_t number = 1; number < retiming_count(space, technique_); ++number) {
      if (space.period_of(number) > period || !tried.insert(space.retimings()[number].shift.loop).second)
        continue;
      for (const Design& design : space.designs(number, factors_[nest])) {
        if (design.cost.period <= period && (!fastest || is_faster(design, *fastest))) fastest = design;
      }
    }
    return fastest;
  }

  // The nests share a clock, so all those with the longest period must be retimed together.
  void consider_retiming() {
    Choice choice = present();
    do {
      for (size_t nest = 0; nest < spaces_.size(); ++nest) {
        if (choice.designs[nest].cost.period < choice.cost.period) continue;
        const std::optional<Design> design = retimed_to(nest, choice.cost.period - 1);
        if (!design) return;
        choice.designs[nest] = *design;
      }
      choice = choice_of(choice.designs);
    } while (!consider(choice, factors_));
  }

  void consider_striping(size_t nest) {
    std::vector<Design> designs = present().designs;
    std::vector<int64_t> factors = factors_;
    for (const int64_t factor : factors_of(spaces_[nest], technique_)) {
      if (factor <= factors_[nest]) continue;
      factors[nest] = factor;
      bool saves = false;
      for (const Design& design : spaces_[nest].designs(designs[nest].retiming, factor)) {
        designs[nest] = design;
        saves = consider(choice_of(designs), factors) || saves;
      }
      if (saves) return;
    }
  }

  std::vector<DesignSpace>& spaces_;
  Technique technique_;
  std::vector<Choice> steps_;
  std::vector<int64_t> factors_;  // By nest.
  std::optional<Move> best_;
};

}  // namespace

std::vector<Choice> search_greedily(std::vector<DesignSpace>& spaces, Technique technique, int64_t deadline) {
  return GreedySearch(spaces, technique).search(deadline);
}

std::vector<Choice> search_exhaustively(std::vector<DesignSpace>& spaces, Technique technique) {
  std::vector<std::vector<Design>> by_nest;
  std::set<int64_t> periods = {1};
  for (DesignSpace& space : spaces) {
    std::vector<Design>& all = by_nest.emplace_back();
    for (const int64_t factor : factors_of(space, technique)) {
      for (size_t retiming = 0; retiming < retiming_count(space, technique); ++retiming) {
        const std::vector<Design>& designs = space.designs(retiming, factor);
        all.insert(all.end(), designs.begin(), designs.end());
      }
    }
    for (const Design& design : all) periods.insert(design.cost.period);
  }
  // At a given period, both code sizes and cycles add up over the nests, so a best whole is made of best
  // parts.
  std::vector<Choice> unbeaten;
  for (const int64_t period : periods) {
    std::vector<Choice> choices(1);
    for (std::vector<Design> designs : by_nest) {
      std::erase_if(designs, [&](const Design& design) { return design.cost.period > period; });
      keep_unbeaten(designs, cycles_of);
      choices = extended(choices, designs);
    }
    unbeaten.insert(unbeaten.end(), choices.begin(), choices.end());
    keep_unbeaten(unbeaten, [](const Cost& cost) { return cost.time(); });
  }
  return unbeaten;
}

const Choice& best_of(const std::vector<Choice>& choices, int64_t deadline) {
  return *std::find_if(choices.begin(), choices.end() - 1,
                       [&](const Choice& choice) { return choice.cost.time() <= deadline; });
}

}  // namespace kpnc
