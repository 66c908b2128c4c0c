// What counts as a secret, and what must stay readable.
#include <gmock/gmock.h>

#include <random>

#include "base/text.hpp"
#include "masking/scanner.hpp"
#include "model/commands.hpp"

namespace skein::test {
namespace {

// In these samples the secret stands between < and >.
std::string with_secrets(std::string_view sample, bool masked) {
  std::string text;
  bool is_inside = false;
  for (const char c : sample) {
    if (c == '<' && masked) text += "***";
    if (c == '<' || c == '>') is_inside = c == '<';
    if (c != '<' && c != '>' && !(is_inside && masked)) text += c;
  }
  return text;
}

// With | between the words.
std::string packed(std::string words) {
  std::ranges::replace(words, '|', '\0');
  return words + '\0';
}

std::string masked_text(std::string_view text) {
  std::string clean;
  masking::mask(text, masking::Text::other, [&](std::string_view piece) { clean += piece; });
  return clean;
}

const std::string token = "a1B2c3D4e5F6g7H8i9J0a1B2c3D4e5F6g7";

TEST(Masking, FindsTheSecretsOfCommandsAndLeavesTheRest) {
  const std::vector<std::string> samples = {
      "server|--password=<x>|--port|80",
      "server|--password=<two words, & more>|--port|80",
      "server|--api-key|<x>|--apiKey=<y>|-db_password|<z z>",
      "env|HF_TOKEN=<x>|OPENAI_KEY=<y>|PGPASSWORD=<z>|DB_PASS=<w>|python|train.py",
      "java|-Dtrust.storePassword=<x>|-jar|a.jar",
      "psql|postgres://u:<x>@db/shop",
      "psql|postgres://u:<p@ss/word>@db:5432/shop",
      "redis-benchmark|-u|redis://:<1234>@cache|-n|5",
      "git|clone|https://<" + token + ">@example.org/a.git",
      "curl|https://example.org/v1?model=a&api_key=<x>&n=2",
      "curl|-H|Authorization: <Basic dTpw>|-u|me:<x>|example.org",
      R"(curl|-d|{"user": "me", "password": "<a \" b>"})",
      "sh|-c|TOKEN=<x> ./run --secret <y> --password='<a b>' --fast",
      "mysql|-uroot|-p<x>|shop",
      "redis-cli|-a|<x>|ping",
      "redis-server|--requirepass|<x>",
      "sshpass|-p|<x>|ssh|-p|22|host",
      "odbc|Server=db;Pwd=<x>;Port=1",
      "login.py|<hf_" + token + ">|<sk-" + token + ">",
      "env|HF_TOKEN_READ=<x>|DB_PASSWORD_PROD=<x>|API_KEY_OPENAI=<x>|CLIENT_SECRET_VALUE=<x>|run",
      "train|--wandb-key|<x>|--authkey|<x>|--pg-pass|<x>|--jwt|<x>|--vendor-key=<a1b2c3d4>",
      "openssl|enc|-pass|<pass:x>",
      "curl|-su|admin:<123456>|example.org",
      "vllm|serve|--api-key|<k1a2b3c4d|k5e6f7g8h>|model",
      "aws|configure|set|aws_secret_access_key|<x>",
      "wandb|login|<" + token + ">",
      "app|u:<x>@tcp(db:3306)/shop|redis://<x>@cache",
      "pip|install|git+https://u:<x>@example.org/a.git@v1",
      "ssh|host|HF_TOKEN=<x> python a.py --lr 1",
      "bash|-euxc|TOKEN=<x> make all",
      "psql|password=<x> host=db",
      // None of these is one.
      "sh|-c|mysql -e x; mkdir -p /out",
      "run|docker://ubuntu:22.04@sha256:ab|--user|root:root|--input-token|512|av://lavfi:testsrc",
      "env|FORWARD_PASS=1|SORT_KEY=name|TOKEN_LIMIT=4096|HF_TOKEN_PATH=a|ask|the ring bearer of",
      "train|--moe-token-dispatcher-type|alltoall|--api-key-file|a.txt|--json-key|text",
      "serve|--max-tokens|128|--tokenizer|gpt2|--eos-token|[END]|--max_new_tokens=5",
      "env|TOKENIZERS_PARALLELISM=false|PWD=/home/me|python",
      "tool|--password-file|a.txt|--no-password|db|--password|--verbose",
      "sort|--key=2|--cache-key|a|ffmpeg|-pass|1|--render-pass=shadow",
      "curl|https://example.org:8080/a@b|ssh://git@example.org/a|http://[::1]:80/",
      "docker|run|--user|1000:1000|-p|80:80|hf_BertForMaskedLM_training_benchmark",
  };
  for (const std::string& sample : samples) {
    const std::string clear = packed(with_secrets(sample, false));
    const std::string wanted = shell_command(packed(with_secrets(sample, true)));
    EXPECT_EQ(command_text(clear), wanted);
    std::string stored_earlier = shell_command(clear);
    mask_command(stored_earlier);
    EXPECT_EQ(stored_earlier, wanted);
    EXPECT_EQ(mask_command(stored_earlier), 0) << stored_earlier;
  }
}

TEST(Masking, ACommandThatIsCutOffShowsNoPartOfAPassword) {
  EXPECT_EQ(command_text(std::string_view("postgres://u:hunt")), "'postgres://u:***'");
}

TEST(Masking, FindsTheSecretsOfOtherTexts) {
  for (const std::string_view sample :
       {R"({"headers":{"Authorization":"<Bearer x>","Accept":"*/*"}})",
        R"("{\"api_key\":\"<x>\",\"n\":1}")",
        R"(["serve","--api-key","<x>","--port","1"])",
        "GET /v1?access_token=<x>&page=2",
        "Cookie: <session=x; theme=dark>",
        "sent Bearer <x> to the server",
        "token=<5f3a9c0e77>",
        "decode token: 5",
        "pass: shadow",
        "redis-cli -a <x> ping",
        R"(["mysql","-p<x>"])",
        "python a.py --token <x>",
        "[('Authorization', '<Basic x>')]",
        R"([{"name":"X-Api-Key","value":"<x>"}])",
        R"({"api_keys": ["<k1","k2>"], "n": ["a"]})",
        "https://example.org/x?key=<a1b2c3d4e5>",
        "CREATE USER u WITH PASSWORD '<x>'",
        R"(["password","email"])",
        "auth.py:check_password:12",
        R"({"token":"Hello_world"})",
        "aten::_to_copy",
        "torch/nn/modules/module.py(1518): _call_impl",
        "key=layer.3.weight"})
    EXPECT_EQ(masked_text(with_secrets(sample, false)), with_secrets(sample, true));
}

TEST(Masking, AnyTextIsSafeToScan) {
  constexpr auto pieces = std::to_array<std::string_view>({"--password",
                                                           "=",
                                                           ":",
                                                           "\"",
                                                           "'",
                                                           "\\",
                                                           " ",
                                                           {"\0", 1},
                                                           "://",
                                                           "@",
                                                           "x",
                                                           "[",
                                                           "-c",
                                                           "mysql",
                                                           "-p"});
  std::mt19937 random(1);
  for (int round = 0; round < 5000; ++round) {
    std::string text;
    for (size_t left = random() % 12; left > 0; --left) text += pieces[random() % pieces.size()];
    const char* reached = text.data();
    masking::Scanner scanner(text, round % 2 == 0 ? masking::Text::command : masking::Text::other);
    while (const std::optional<std::string_view> secret = scanner.next_secret()) {
      ASSERT_GE(secret->data(), reached) << printable(text);
      reached = secret->data() + secret->size();
      ASSERT_LE(reached, text.data() + text.size()) << printable(text);
    }
  }
}

}  // namespace
}  // namespace skein::test
