#include <algorithm>
#include <rill/mpi/exchange.hpp>
#include <set>

#include "array/arrays.hpp"
#include "base/bytes.hpp"
#include "mpi/halo.hpp"

namespace rill {
namespace detail::net {

struct ExchangeState {
  struct Lists {
    std::vector<Halos::Part> parts;  ///< With no array yet.
    std::int64_t greatest = -1;

    void add(int peer, const std::vector<std::int64_t>& indices, Device device, const Origin& origin) {
      if (indices.empty()) return;
      const auto [least, most] = std::ranges::minmax(indices);
      if (least < 0) fail<ShapeError>(origin, "the index {} for rank {} is negative", least, peer);
      greatest = std::max(greatest, most);
      parts.push_back({peer, {Listed{{}, rill::array(indices, device, origin.site).handle()}}});
    }

    /// An empty message for each neighbour that has none, so that one who expects more hears of it.
    void mention(int peer) {
      if (!std::ranges::contains(parts, peer, &Halos::Part::peer)) parts.push_back({peer, {Listed{}}});
    }

    /// The array's other axes go along with its first.
    std::vector<Halos::Part> of(const Handle& array, const Origin& origin) const {
      check_axis(array.shape, 0, origin);
      if (greatest >= array.shape[0])
        fail<ShapeError>(origin, "the index {} is outside the shape {}", greatest, detail::describe(array.shape));
      std::vector<Halos::Part> result = parts;
      Handle rows = array.shape.rank() <= 4 ? array : reshape(array, {array.shape[0], -1}, origin.site);
      Shape shape{1, 1, 1, 1};
      std::ranges::copy(rows.shape, &shape[0]);
      rows.shape = shape;
      for (Halos::Part& part : result) {
        Listed& elements = part.pieces.front();
        common_engine({&array, &elements.list}, origin);
        elements.array = rows;
        if (!elements.list.storage) elements.array.shape[0] = 0;
      }
      return result;
    }
  };

  Halos halos;
  Lists sends{};
  Lists receives{};
};

namespace {

/// A rank that awaits one that does not list it would wait for ever.
void check_mutual(const mpi::Communicator& ranks, const std::set<int>& peers, const Origin& origin) {
  const auto summed = [&](const std::vector<std::uint64_t>& own) {
    auto all = rill::array(own, Device("cpu"), origin.site);
    ranks.all_reduce(all, mpi::Reduce::sum, origin.site);
    return all.to_vector(origin.site);
  };
  // For each rank, a hash of those that list it, less one of those that it lists.
  std::vector<std::uint64_t> balances(ranks.size());
  const auto token = [](int rank) { return mix(mix(0, rank + 1), 0); };
  for (const int peer : peers) balances[peer] += token(ranks.rank()), balances[ranks.rank()] -= token(peer);
  balances = summed(balances);
  const auto odd = static_cast<int>(std::ranges::find_if(balances, std::identity()) - balances.begin());
  if (odd == ranks.size()) return;

  std::vector<std::uint64_t> links(ranks.size());
  if (ranks.rank() != odd) links[ranks.rank()] = peers.contains(odd) ? 1 : 0;
  for (const int peer : peers) links[peer] += ranks.rank() == odd && peer != odd ? 1 : 0;
  links = summed(links);
  fail<ShapeError>(origin, "of the ranks {} and {}, only one lists the other as a neighbour", odd,
                   std::ranges::find(links, 1) - links.begin());
}

}  // namespace

void exchange(const std::shared_ptr<ExchangeState>& state, Element element, const Handle& from, const Handle& to,
              CallSite site) {
  const Origin origin{"exchange", site};
  now_or_recorded(origin, [=, sends = state->sends.of(from, origin), receives = state->receives.of(to, origin)] {
    state->halos.keep_pace();
    state->halos.finish(state->halos.start(element, sends, receives, origin), origin);
    return State();
  });
}

}  // namespace detail::net

mpi::Exchange::Exchange(const Communicator& ranks, const std::vector<Neighbour>& neighbours, Device device,
                        CallSite site)
    : state_(std::make_shared<detail::net::ExchangeState>(detail::net::Halos(ranks.network(), device))) {
  const detail::Origin origin{"Exchange", site};
  std::set<int> peers;
  for (const Neighbour& neighbour : neighbours) {
    ranks.network()->check_rank(neighbour.rank, origin);
    peers.insert(neighbour.rank);
  }
  detail::net::check_mutual(ranks, peers, origin);
  std::vector<std::int64_t> received;
  for (const Neighbour& neighbour : neighbours) {
    state_->sends.add(neighbour.rank, neighbour.send, device, origin);
    state_->receives.add(neighbour.rank, neighbour.receive, device, origin);
    received.append_range(neighbour.receive);
  }
  for (const Neighbour& neighbour : neighbours)
    state_->sends.mention(neighbour.rank), state_->receives.mention(neighbour.rank);
  std::ranges::sort(received);
  if (const auto twice = std::ranges::adjacent_find(received); twice != received.end())
    detail::fail<ShapeError>(origin, "the index {} is received twice", *twice);
}

}  // namespace rill
