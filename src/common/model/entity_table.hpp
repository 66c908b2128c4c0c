#pragma once

#include <array>
#include <unordered_map>
#include <vector>

#include "model/entities.hpp"

namespace skein {

// Entities in the order in which they were first stated.
template <class Entity>
class EntityTable {
 public:
  // Adds the entity, or replaces the one with its key.
  void state(const Entity& entity) { (*this)[entity.key] = entity; }

  // Adds a blank entity if the key is new.
  Entity& operator[](Key key) {
    const auto [place, added] = index_.try_emplace(key, rows_.size());
    if (added) rows_.emplace_back().key = key;
    guesses_[key % guesses_.size()] = static_cast<uint32_t>(place->second);
    return rows_[place->second];
  }

  [[nodiscard]] bool contains(Key key) const { return index_.contains(key); }
  [[nodiscard]] size_t index_of(Key key) const {
    const size_t guess = guesses_[key % guesses_.size()];
    return guess < rows_.size() && rows_[guess].key == key ? guess : index_.at(key);
  }
  [[nodiscard]] const Entity& at(Key key) const { return rows_[index_of(key)]; }
  // Null if there is none.
  [[nodiscard]] const Entity* find(Key key) const {
    const auto place = index_.find(key);
    return place == index_.end() ? nullptr : &rows_[place->second];
  }

  [[nodiscard]] size_t size() const { return rows_.size(); }
  [[nodiscard]] auto begin() const { return rows_.begin(); }
  [[nodiscard]] auto end() const { return rows_.end(); }

 private:
  std::vector<Entity> rows_;
  std::unordered_map<Key, size_t> index_;
  std::array<uint32_t, 64> guesses_{};  // writers ask for each event, and the map divides
};

}  // namespace skein
