#include "rotorgas/report/page.hpp"

#include <gmock/gmock.h>

#include "report/page_data.hpp"
#include "run/small_run.hpp"

namespace rotorgas {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;

class Pages : public SmallRun {
 protected:
  Playback playback_under(const std::vector<std::string>& overrides) const {
    const Config config = parse_config(gas, "gas.toml", overrides);
    return make_playback(config, StoredRun(file), {{.time = config.time, .config = config}}, 1e6);
  }
};

TEST_F(Pages, APageIsWrittenBesideItsRunAndNeverOverIt) {
  run_gas();
  const WrittenPage page = write_page(file);
  EXPECT_EQ(page.file, folder / "gas.html");
  EXPECT_EQ(page.bytes, std::filesystem::file_size(page.file));
  EXPECT_TRUE(contents(page.file) == page_html(file));
  EXPECT_THROW(write_page(file, file, true), InputError);
}

TEST_F(Pages, AReplayThatReachesAStoredFrameIsCalledExact) {
  run_gas();
  const Playback playback = playback_under({});
  EXPECT_EQ(playback.clips.size(), 2U);
  EXPECT_THAT(playback.notes, Contains(HasSubstr("bit for bit")));
}

TEST_F(Pages, AReplayThatStartsAlikeButStraysIsLeftOut) {
  run_gas();
  const Playback playback = playback_under({"impact.restitution=0.999999"});
  EXPECT_EQ(playback.clips.size(), 1U);
  EXPECT_THAT(playback.notes, Not(Contains(HasSubstr("bit for bit"))));
  EXPECT_THAT(playback.notes, Contains(HasSubstr("does not give the stored frames")));
}

}  // namespace
}  // namespace rotorgas
