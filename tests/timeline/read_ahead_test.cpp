#include "model/read_ahead.hpp"

#include <gmock/gmock.h>

#include <thread>

namespace skein {
namespace {

// Parcels of one mark each, whose name is its number.
void give_marks(int count, const Feed::Receiver& receive) {
  Parcel parcel;
  for (int i = 0; i < count; ++i) {
    parcel.marks.push_back({.site = {parcel.keep(std::string_view(std::to_string(i)))}});
    receive(parcel, i);
    parcel.clear();
  }
}

TEST(ReadAhead, GivesEachParcelInOrderOnTheCallersThread) {
  const std::thread::id caller = std::this_thread::get_id();
  int count = 0;
  read_ahead([](const auto& pass_on) { give_marks(1000, pass_on); },
             [&](const Parcel& parcel, double done) {
               EXPECT_EQ(std::this_thread::get_id(), caller);
               ASSERT_EQ(parcel.marks.size(), 1);
               EXPECT_EQ(parcel.marks[0].site.name, std::to_string(count));
               EXPECT_EQ(done, count++);
             });
  EXPECT_EQ(count, 1000);
}

TEST(ReadAhead, GivesAllThatCameBeforeTheReadersFailure) {
  int count = 0;
  const auto fail_later = [](const auto& pass_on) {
    give_marks(3, pass_on);
    throw std::range_error("the reader's");
  };
  EXPECT_THROW(read_ahead(fail_later, [&](Parcel&, double) { ++count; }), std::range_error);
  EXPECT_EQ(count, 3);
}

TEST(ReadAhead, StopsTheReaderWhenTheReceiverFails) {
  int given = 0;
  const auto read = [&](const Feed::Receiver& pass_on) {
    give_marks(1000, [&](Parcel& parcel, double done) {
      pass_on(parcel, done);
      ++given;
    });
  };
  EXPECT_THROW(read_ahead(read, [](Parcel&, double) { throw std::range_error("the receiver's"); }),
               std::range_error);
  EXPECT_THAT(given, testing::AnyOf(1, 2));
}

}  // namespace
}  // namespace skein
