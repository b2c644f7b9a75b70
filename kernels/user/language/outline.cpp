// Parses the file scope, skipping the bodies of functions, and follows names between declarations.
#include "outline.hpp"

#include <algorithm>

namespace locum::user {

Outline::Outline(Tokens preprocessed) : tokens_(std::move(preprocessed)) {
  DeclarationReader reader(tokens_);
  while (!reader.at_end()) {
    if (!reader.accept(";")) items_.push_back(read_item(reader));
  }
  // Tags and enumerators are declared along the way.
  for (const auto& [name, symbol] : reader.scopes()[0]) {
    if (symbol.type.is(Type::Kind::function)) continue;
    const auto item = std::ranges::lower_bound(items_, symbol.declared_at, {}, &Item::last);
    other_names_[name].insert(static_cast<std::size_t>(item - items_.begin()));
  }
  for (std::size_t i = 0; i < items_.size(); ++i) {
    const Item& item = items_[i];
    for (std::size_t at = item.first + 1; at < (item.body ? item.body : item.last); ++at) {
      if (tokens_[at].is_word() && tokens_[at + 1].is_any({"{", ";"})) {
        const auto tag = other_names_.find("struct " + tokens_[at].text);
        if (tag != other_names_.end()) tag->second.insert(i);
      }
    }
  }
  records_ = std::move(reader.records);
  for (Item& item : items_) find_uses(item);
  share_kernel_attributes();
  refuse_recursion();
}

Item Outline::read_item(DeclarationReader& reader) {
  Item item{.first = reader.position()};
  if (reader.accept("_Static_assert")) {
    reader.skip();
  } else {
    const Specifiers specifiers = reader.specifiers();
    if (!reader.peek().is(";")) {
      do read_declarator(reader, specifiers, item);
      while (reader.accept(","));
    }
  }
  if (reader.peek().is("{") && !item.function.name.empty()) {
    item.body = reader.position();
    item.last = reader.skip();
  } else {
    item.last = reader.position();
    reader.expect(";");
  }
  return item;
}

void Outline::read_declarator(DeclarationReader& reader, Specifiers specifiers, Item& item) {
  const Declared declared = reader.declarator(specifiers);
  if (declared.name.empty()) fail(reader.peek(), "expected a name before " + shown(reader.peek()));
  Symbol symbol{specifiers.is_typedef ? Symbol::Kind::type : Symbol::Kind::object, declared.type,
                std::nullopt, declared.name_at};
  const bool is_function = declared.type.is(Type::Kind::function) && !specifiers.is_typedef;
  (is_function ? functions_ : other_names_)[declared.name].insert(items_.size());
  if (is_function) {
    item.function = declared;
    item.is_kernel = specifiers.is_kernel;
    item.required_group = specifiers.attributes.required_group;
  } else if (reader.accept("=")) {
    symbol.value = reader.peek_constant(declared.type);
    while (!reader.peek().is_any({",", ";"})) reader.skip();
  }
  reader.declare(declared.name, symbol);
}

bool Outline::is_call(std::size_t position) const {
  return tokens_[position].is_word() && tokens_[position + 1].is("(");
}

/// Whether the name there is being declared, as it comes straight after a built-in type.
bool Outline::follows_declarator(std::size_t position) const {
  return position > 0 && builtin_type(tokens_[position - 1].text);
}

void Outline::find_uses(Item& item) const {
  std::set<std::string> seen;
  for (std::size_t at = item.first; at < item.last; ++at) {
    if (!tokens_[at].is_word() || (at > 0 && tokens_[at - 1].is_any({".", "->"}))) continue;
    const std::string& word = tokens_[at].text;
    const auto use = [&](const auto& table, const std::string& name) {
      const auto found = table.find(name);
      if (found == table.end() || !seen.insert(name).second) return;
      item.uses.insert(found->second.begin(), found->second.end());
    };
    if (is_call(at) && item.body && at > item.body) use(functions_, word);
    if (!follows_declarator(at)) use(other_names_, word);
    if (at > 0 && tokens_[at - 1].is_any({"struct", "union", "enum", ")"})) {
      use(other_names_, "struct " + word);
    }
  }
}

/// A prototype may hold what the definition leaves out.
void Outline::share_kernel_attributes() {
  for (const auto& [name, indices] : functions_) {
    Item* definition = nullptr;
    Item shared;
    for (const std::size_t index : indices) {
      Item& item = items_[index];
      shared.is_kernel |= item.is_kernel;
      if (!item.required_group.empty()) shared.required_group = item.required_group;
      if (!item.body) continue;
      if (definition && shared.is_kernel) {
        fail(tokens_[item.function.name_at], "the kernel '" + name + "' is defined twice");
      }
      definition = &item;
    }
    if (!definition) continue;
    definition->is_kernel = shared.is_kernel;
    definition->required_group = shared.required_group;
  }
}

void Outline::refuse_recursion() const {
  // Overloads share a name, so a call among them is not known to be recursive.
  const auto followed = [&](const Item& item) {
    return item.body &&
           std::ranges::count_if(functions_.at(item.function.name),
                                 [&](std::size_t i) { return items_[i].body != 0; }) == 1;
  };
  enum class State { unseen, open, done };
  std::vector<State> states(items_.size());
  std::vector<std::pair<std::size_t, std::set<std::size_t>::const_iterator>> path;
  const auto visit = [&](std::size_t index) {
    const Item& item = items_[index];
    if (states[index] == State::open) {
      fail(tokens_[item.function.name_at],
           "'" + item.function.name + "' calls itself, and OpenCL C has no recursion: use a loop");
    }
    if (states[index] == State::done) return;
    states[index] = followed(item) ? State::open : State::done;
    if (states[index] == State::open) path.emplace_back(index, item.uses.begin());
  };
  for (std::size_t root = 0; root < items_.size(); ++root) {
    for (visit(root); !path.empty();) {
      auto& [index, next] = path.back();
      if (next != items_[index].uses.end()) {
        visit(*next++);
      } else {
        states[index] = State::done;
        path.pop_back();
      }
    }
  }
}

std::vector<std::string> Outline::kernel_names() const {
  std::vector<std::string> names;
  for (const Item& item : items_) {
    if (item.is_kernel && item.body) names.push_back(item.function.name);
  }
  return names;
}

std::size_t Outline::kernel(std::string_view name) const {
  for (std::size_t i = 0; i < items_.size(); ++i) {
    if (items_[i].is_kernel && items_[i].body && items_[i].function.name == name) return i;
  }
  std::string known;
  for (const std::string& other : kernel_names()) known += (known.empty() ? "" : ", ") + other;
  fail({.file = tokens_.back().file}, "there is no kernel " +
                                          shown({Token::Kind::word, std::string(name)}) +
                                          "; the source has " + (known.empty() ? "none" : known));
}

std::set<std::size_t> Outline::needed_by(std::size_t item) const {
  std::set<std::size_t> needed{item};
  for (std::vector<std::size_t> open{item}; !open.empty();) {
    const Item& next = items_[open.back()];
    open.pop_back();
    for (const std::size_t used : next.uses) {
      if (needed.insert(used).second) open.push_back(used);
    }
  }
  return needed;
}

bool Outline::mentions(const std::set<std::size_t>& items,
                       const std::function<bool(const Token&)>& wanted) const {
  for (const std::size_t index : items) {
    for (std::size_t at = items_[index].first; at < items_[index].last; ++at) {
      const bool is_member = at > 0 && tokens_[at - 1].is_any({".", "->"});
      if (tokens_[at].is_word() && !is_member && wanted(tokens_[at])) return true;
    }
  }
  return false;
}

std::set<std::string> Outline::functions_reaching(
    const std::function<bool(const Token&)>& wanted) const {
  std::vector<std::vector<std::size_t>> users(items_.size());
  std::vector<std::size_t> open;
  for (std::size_t i = 0; i < items_.size(); ++i) {
    if (!items_[i].body) continue;
    for (const std::size_t used : items_[i].uses) users[used].push_back(i);
    if (mentions({i}, wanted)) open.push_back(i);
  }
  std::set<std::string> names;
  while (!open.empty()) {
    const std::size_t index = open.back();
    open.pop_back();
    if (names.insert(items_[index].function.name).second) {
      open.insert(open.end(), users[index].begin(), users[index].end());
    }
  }
  return names;
}

}  // namespace locum::user
