#include <fmt/format.h>
#include <random>

#include "protocol/secrets.hpp"
#include "support/catch.hpp"

namespace gpusweep::test {
namespace {

TEST_CASE("a variable's name tells whether it holds a secret") {
  for (const char* name :
       {"GH_TOKEN", "PGPASSWORD", "AWS_SECRET_ACCESS_KEY", "npm_config_authToken", "SSHPASS",
        "MYSQL_PWD", "SLACK_WEBHOOK_URL", "TOKEN_FOR_CI", "NEXUS_CREDS_PSW", "AZURE_SAS"})
    CHECK(protocol::is_secret_name(name));
  for (const char* name : {"PWD", "OLDPWD", "MAX_TOKENS", "TOKENIZERS_PARALLELISM", "SSH_AUTH_SOCK",
                           "GIT_AUTHOR_NAME", "TOKEN_FILE", "GIT_ASKPASS", "PATH"})
    CHECK_FALSE(protocol::is_secret_name(name));
}

TEST_CASE("a secret is masked by its shape, and other text is left alone") {
  const protocol::secret_mask mask;
  const std::string body(20, 'A');
  CHECK(mask.masked("key AKIA" + body + ", glpat-" + body + ".") == "key ***, ***.");
  CHECK(mask.masked("git clone https://ci:p@ss@host/a@b") == "git clone https://***@host/a@b");
  CHECK(mask.masked(R"({"api_key": "abc123"} --password=letmein)") ==
        R"({"api_key": "***"} --password=***)");
  CHECK(mask.masked("+ mysql -uroot -pletmein db; mkdir -p results") ==
        "+ mysql -uroot -p*** db; mkdir -p results");
  CHECK(mask.masked("docker login -u ci -p letmein host") == "docker login -u ci -p *** host");
  CHECK(mask.masked("aws configure set aws_secret_access_key abcDEF123/456xyz") ==
        "aws configure set aws_secret_access_key ***");
  CHECK(mask.masked("dial: app:p@ss:1@tcp(db:3306)/x") == "dial: app:***@tcp(db:3306)/x");
  CHECK(mask.masked("<user>me</user><password>let me in</password>") ==
        "<user>me</user><password>***</password>");
  CHECK(mask.masked("<w:Password t='a'>letmein</w:Password>") ==
        "<w:Password t='a'>***</w:Password>");
  CHECK(mask.masked("<pwd><![CDATA[letmein]]></pwd>") == "<pwd>***</pwd>");
  CHECK(mask.masked("Uid=u;Pwd=$let(me)in;Port=1") == "Uid=u;Pwd=***;Port=1");
  CHECK(mask.masked("UID=u;PWD={let;me}") == "UID=u;PWD={***}");
  const std::string end = "-----END RSA PRIVATE KEY-----";
  CHECK(mask.masked("-----BEGIN RSA PRIVATE KEY-----\nAB\nCD\n" + end) ==
        "-----BEGIN RSA PRIVATE KEY-----\n***\n" + end);
  CHECK(mask.masked("AB\nCD\n" + end) == "***" + end);
  for (const char* text :
       {"unexpected token: identifier", "time per token: 12.3456ms", "TOKEN=$OTHER_ONE",
        "ssh://nvidia@orin:22", "app@tcp(db:3306)/x", "A=1;PWD=/home/me;",
        "<tokens>123456</tokens>", "ssh login1 -p 2222", "first_token 123.456789012ms",
        "eos_token max_length=4096", "SORT_KEY=uint64_t", "task-0123456789abcdef0123456789",
        "hf_hub_download_with_many_more_retries failed"})
    CHECK(mask.masked(text) == text);
}

TEST_CASE("a password is masked in quotes, in a .netrc and as a URL's user") {
  const protocol::secret_mask mask;
  CHECK(mask.masked(R"({"password": "let (me) in", "user": "me"})") ==
        R"({"password": "***", "user": "me"})");
  CHECK(mask.masked("machine host login me password letmein") ==
        "machine host login me password ***");
  CHECK(mask.masked("machine host\n  login me\n  password letmein\n") ==
        "machine host\n  login me\n  password ***\n");
  CHECK(mask.masked("https://Qb2xKqPz7LmW4@host/simple") == "https://***@host/simple");
  CHECK(mask.masked("-H 'X-JFrog-Art-Api: Qb2xKqPz7'") == "-H 'X-JFrog-Art-Api: ***'");
  for (const char* text : {"the login and password were refused", "ssh://gitlab-runner@host",
                           R"({"password": "{{ vault }}"})", R"({"token": " hello world"})"})
    CHECK(mask.masked(text) == text);
}

TEST_CASE("a value after a name that ends in _key or _auth is masked unless it is ordinary") {
  const protocol::secret_mask mask;
  CHECK(mask.masked("Namespace(batch=4, hf_auth='Qb2secretvalue', wandb_key='Qb2secretvalue')") ==
        "Namespace(batch=4, hf_auth='***', wandb_key='***')");
  CHECK(mask.masked(R"({"comet_key": "xKqPzLmWvTrB"} --wandb-key=0a1b2c3d4e)") ==
        R"({"comet_key": "***"} --wandb-key=***)");
  CHECK(mask.masked("basic_auth=me:letmein WANDB_KEY=0a1b2c3d4e") ==
        "basic_auth=*** WANDB_KEY=***");
  for (const char* text : {"sort_key=size", "metric_key='top1_accuracy'", "cache_key=0a1b2c3d4e",
                           "use_auth=True", "proxy_auth: disabled", "label_key=inputIds",
                           "time_per_key=12.5cycles", "monkey=0a1b2c3d4e"})
    CHECK(mask.masked(text) == text);
}

TEST_CASE("no cut through a text shows a piece of its secret") {
  std::mt19937 random(24);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  for (int trial = 0; trial < 200; ++trial) {
    std::string secret;
    for (std::size_t left = 8 + random() % 40; left > 0; --left)
      secret += static_cast<char>('A' + random() % 26);
    protocol::secret_mask mask;
    mask.add_variable("API_TOKEN=" + secret);
    const std::string text = fmt::format("first {0}{0} then{0} last", secret);
    const std::string end = mask.masked_end(text, 5 + random() % text.size());
    CAPTURE(text, end);
    CHECK(std::string("first *** then*** last").ends_with(end));
  }
}

}  // namespace
}  // namespace gpusweep::test
