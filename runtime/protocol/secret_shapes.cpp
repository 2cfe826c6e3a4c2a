// How a secret shows by its name or by its own looks.
#include <algorithm>
#include <cctype>
#include <cstring>

#include "protocol/secrets.hpp"

namespace gpusweep {
namespace protocol {
namespace {

// A variable's name may also end so, but elsewhere these words are too common.
const char* const weak_endings =
    "KEY KEYS PASS _PWD _PSW _PW _PAT _SAS AUTH COOKIE CREDS DSN JWT WEBHOOK SIGNATURE LICENSE "
    "LICENCE";
const char* const strong_endings =
    "TOKEN SECRET SECRETS PASSWORD PASSWD PASSPHRASE CREDENTIAL CREDENTIALS APIKEY API_KEY "
    "ACCESS_KEY SECRET_KEY PRIVATE_KEY AUTHORIZATION CONNECTION_STRING _ART_API";
const char* const harmless_endings = "_FILE _PATH _DIR _SOCK ASKPASS BYPASS _PER_TOKEN";

// In any case of letters these suggest a secret too, but only beside a value that may be one.
const char* const doubtful_endings = "_KEY _AUTH _PAT _PW _PSW _PWD _CREDS _JWT";
const char* const keys_of_data =
    "SORT_KEY CACHE_KEY PRIMARY_KEY FOREIGN_KEY PARTITION_KEY GROUP_KEY JOIN_KEY INDEX_KEY "
    "LOOKUP_KEY HASH_KEY ROW_KEY SHAPE_KEY KERNEL_KEY CELL_KEY CONFIG_KEY PUBLIC_KEY _PER_KEY";

// What a message says after an option's name.
const char* const words_about_options =
    " argument cannot expects flag given instead missing must needs option requires required "
    "should "
    "string takes value when with ";

const std::size_t most_value_bytes = 4096;

struct token_kind {
  const char* start;
  std::size_t fewest_more;
};

// GitHub, GitLab, Slack, AWS, Google, Hugging Face, NVIDIA, OpenAI and Anthropic, Stripe, npm,
// PyPI, Docker, Vault, and a JSON web token.
const token_kind token_kinds[] = {
    {"ghp_", 16},        {"gho_", 16},      {"ghu_", 16},     {"ghs_", 16},     {"ghr_", 16},
    {"github_pat_", 16}, {"glpat-", 16},    {"glcbt-", 16},   {"glptt-", 16},   {"gldt-", 16},
    {"glrt-", 16},       {"xoxb-", 10},     {"xoxp-", 10},    {"xoxa-", 10},    {"xapp-", 10},
    {"AKIA", 16},        {"ASIA", 16},      {"AIza", 30},     {"ya29.", 20},    {"hf_", 30},
    {"nvapi-", 20},      {"sk-", 20},       {"sk_live_", 16}, {"rk_live_", 16}, {"npm_", 30},
    {"pypi-", 30},       {"dckr_pat_", 16}, {"hvs.", 20},     {"eyJ", 30}};

// Whoever knows the rest of such an address can post to the channel.
const char* const webhook_starts[] = {"hooks.slack.com/services/", "discord.com/api/webhooks/",
                                      "webhook.office.com/"};

// Programs that take a password after one letter, which elsewhere means a port or the like.
struct password_option {
  const char* command;
  char letter;
};
const password_option password_options[] = {{"mysql", 'p'},  {"mariadb", 'p'},  {"mongo", 'p'},
                                            {" login", 'p'}, {"sshpass", 'p'},  {"redis-cli", 'a'},
                                            {"sqlcmd", 'P'}, {"ipmitool", 'P'}, {"unzip", 'P'}};

std::string as_variable(std::string name) {
  for (char& c : name)
    c = c == '-' || c == '.' ? '_' : static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  return name;
}

// Whether one of the words stands in the name just before `after`.
bool has_word(const std::string& name, const char* words, const char* after) {
  while (*words != '\0') {
    const std::size_t size = std::strcspn(words, " ");
    if (name.find(std::string(words, size) + after) != std::string::npos) return true;
    words += size + (words[size] == ' ' ? 1 : 0);
  }
  return false;
}

// As in size, top1_accuracy and uint64_t: short words, with a few digits only at their ends.
bool is_made_of_words(const std::string& value) {
  std::size_t letters = 0;
  std::size_t digits = 0;
  std::size_t humps = 0;
  for (const unsigned char c : value) {
    if (std::isalnum(c) == 0) {
      letters = digits = humps = 0;
    } else if (std::isdigit(c) != 0) {
      if (++digits > 4) return false;
    } else {
      if (std::isupper(c) != 0 && letters > 0) ++humps;
      ++letters;
      if (digits > 0 || letters > 13 || (humps > 2 && humps + 1 < letters)) return false;
    }
  }
  return true;
}

bool is_doubtful_secret(const std::string& variable, const std::string& value) {
  const std::string name = variable + ' ';
  if (!has_word(name, doubtful_endings, " ") || has_word(name, keys_of_data, " ")) return false;
  const bool has_digit = value.find_first_of("0123456789:") != std::string::npos;
  return value.size() >= 8 &&
         (!is_made_of_words(value) || (has_digit && !has_word(name, "_KEY", " ")));
}

class shape_finder {
 public:
  explicit shape_finder(const std::string& text) : text_(&text) {}

  secret_places find() {
    for (std::size_t at = 0; at < text_->size(); ++at) {
      if (!is_word_byte(at - 1, "") && is_word_byte(at, "")) at = std::max(at, take_word(at));
      if (is_one_of(at, "-") && !is_word_byte(at - 1, "-_")) take_option(at);
      if (is_one_of(at, "-") && is_one_of(at - 1, " \"'")) take_short_option(at);
      if (is_one_of(at, " ")) take_setting(at);
      if (is_one_of(at, ":")) take_header(at);
      if (has_at(at, "password") && is_one_of(at - 1, " \t\n")) take_login(at);
      take_connection_secret(at);
      if (has_at(at, "PRIVATE KEY")) at = std::max(at, take_key(at));
      if (is_one_of(at, "=:")) at = std::max(at, take_named_value(at));
    }
    return found_;
  }

 private:
  // In an address, a connection string or a configuration's element.
  void take_connection_secret(std::size_t at) {
    if (is_one_of(at, "?&")) take_query_value(at + 1);
    if (has_at(at, "://")) take_user(at + 3);
    if (is_one_of(at, "@")) take_data_source(at);
    if (has_at(at, "</")) take_element(at);
    if (is_one_of(at, "=")) take_connection_field(at);
  }

  // Positions before the text's start wrap around, and so lie beyond its end.
  bool is_one_of(std::size_t i, const char* bytes) const {
    return i < text_->size() && (*text_)[i] != '\0' && std::strchr(bytes, (*text_)[i]) != nullptr;
  }
  bool is_word_byte(std::size_t i, const char* further) const {
    return i < text_->size() &&
           (std::isalnum(static_cast<unsigned char>((*text_)[i])) != 0 || is_one_of(i, further));
  }
  bool has_at(std::size_t i, const char* part) const {
    return i < text_->size() && (*text_)[i] == part[0] &&
           text_->compare(i, std::strlen(part), part) == 0;
  }
  std::size_t past_word(std::size_t i, const char* further) const {
    const std::size_t limit = i + secret_mask::most_secret_bytes;
    while (i < limit && is_word_byte(i, further)) ++i;
    return i;
  }
  std::string part(std::size_t from, std::size_t to) const {
    return text_->substr(from, to - from);
  }

  // These give the last byte that they took, or 0.
  std::size_t take(std::size_t start, std::size_t end) {
    if (end <= start) return 0;
    found_.emplace_back(start, end);
    return end - 1;
  }

  // Unlike a name such as hf_hub_download_with_retries, a token has a digit or a capital.
  bool looks_random(std::size_t start, std::size_t end) const {
    return part(start, end).find_first_of("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ") !=
               std::string::npos ||
           part(start, end).find_first_of("_-") == std::string::npos;
  }

  std::size_t take_word(std::size_t at) {
    for (const token_kind& kind : token_kinds) {
      if (!has_at(at, kind.start)) continue;
      const std::size_t rest = at + std::strlen(kind.start);
      std::size_t end = past_word(rest, "_-.");
      while (end > rest && is_one_of(end - 1, ".")) --end;
      if (end - rest >= kind.fewest_more && looks_random(rest, end)) return take(at, end);
    }
    for (const char* start : webhook_starts) {
      const std::size_t rest = at + std::strlen(start);
      if (has_at(at, start)) return take(rest, past_word(rest, "/_-@"));
    }
    for (const char* scheme : {"Bearer ", "bearer ", "Basic "}) {
      if (!has_at(at, scheme)) continue;
      const std::size_t rest = at + std::strlen(scheme);
      const std::size_t end = past_word(rest, "_-.+/=~");
      const bool is_in_header = is_one_of(at - 2, ":") || is_one_of(at - 1, ":\"'");
      if (end - rest >= (is_in_header ? 12U : 20U)) return take(rest, end);
    }
    return 0;
  }

  std::size_t first_of(std::size_t i, const char* bytes) const {
    const std::size_t limit = std::min(text_->size(), i + most_value_bytes);
    while (i < limit && !is_one_of(i, bytes)) ++i;
    return i;
  }
  std::size_t past(std::size_t i, const char* bytes) const {
    const std::size_t limit = i + 100;
    while (i < limit && is_one_of(i, bytes)) ++i;
    return i;
  }

  // The argument after one that ends at `end`: on a command line, in a list as Python or JSON write
  // it, or in either kind of YAML list. It is empty if there is none.
  std::pair<std::size_t, std::size_t> next_argument(std::size_t end) const {
    std::size_t start = past(past(end, "\\\"'"), " \t");
    const bool is_listed = is_one_of(start, ",");
    if (is_listed) start = past(start + 1, " \t\r\n");
    if (is_one_of(start, "\r\n") && has_at(past(start, " \t\r\n"), "- "))
      start = past(past(start, " \t\r\n") + 1, " ");
    if (start == past(end, "\\\"'")) return {end, end};
    if (is_one_of(start, "\\")) ++start;
    if (is_one_of(start, "\"")) return {start + 1, first_of(start + 1, "\"\\\r\n")};
    if (is_one_of(start, "'")) return {start + 1, first_of(start + 1, "'\r\n")};
    return {start, first_of(start, is_listed ? ",]\r\n" : " \t\r\n\"'")};
  }

  // As in --token VALUE and curl -u me:VALUE, but not in "--token TOKEN" or "--token is required".
  void take_option(std::size_t dash) {
    const std::size_t name_start = past(dash, "-");
    const std::size_t name_end = past_word(name_start, "_-");
    const std::string name = as_variable(part(name_start, name_end));
    const std::size_t near = dash - std::min<std::size_t>(dash, 400);
    const bool is_user = name == "USER" || name == "PROXY_USER" ||
                         (name == "U" && part(near, dash).find("curl") != std::string::npos);
    if (!is_user &&
        (name.size() < 4 || !(has_word(name + ' ', strong_endings, " ") || name == "PASS") ||
         !is_secret_name(name) || name.compare(0, 3, "NO_") == 0))
      return;
    auto place = is_user && is_one_of(name_end, "=")
                     ? std::make_pair(name_end + 1, first_of(name_end, " \t\r\n\"',]"))
                     : next_argument(name_end);
    if (place.second <= place.first) return;
    if (is_user) {
      const std::size_t colon = part(place.first, place.second).find(':');
      if (colon == std::string::npos) return;
      place.first += colon + 1;
    }
    const std::string value = part(place.first, place.second);
    if (value != name && std::strstr(words_about_options, (' ' + value + ' ').c_str()) == nullptr)
      take_argument(place.first, place.second);
  }

  // Unless it is too short for a secret, another option or a placeholder.
  void take_argument(std::size_t start, std::size_t end) {
    const std::string value = part(start, end);
    const bool is_short_number =
        value.size() < 6 && value.find_first_not_of("0123456789") == std::string::npos;
    if (value.size() >= 4 && !is_short_number && !is_one_of(start, "-${<[(*")) take(start, end);
  }

  // As in `mysql -pVALUE` and `docker login -p VALUE`.
  void take_short_option(std::size_t dash) {
    if (!is_one_of(dash + 1, "paP")) return;
    std::string command = part(dash - std::min<std::size_t>(dash, 400), dash);
    command.erase(0, command.find_last_of("\n;|&") + 1);
    const auto takes_it = [&](const password_option& each) {
      return (*text_)[dash + 1] == each.letter && command.find(each.command) != std::string::npos;
    };
    if (std::none_of(std::begin(password_options), std::end(password_options), takes_it)) return;
    const auto place = is_one_of(dash + 2, " \"'")
                           ? next_argument(dash + 2)
                           : std::make_pair(dash + 2, first_of(dash + 2, " \t\r\n\"'"));
    take_argument(place.first, place.second);
  }

  // As in `aws configure set aws_secret_access_key VALUE`. Prose has no such name, and a count or a
  // word is no such value.
  void take_setting(std::size_t space) {
    if (!is_one_of(space - 1, "yYnNtTdD")) return;
    std::size_t name_start = space;
    while (is_word_byte(name_start - 1, "_.") && space - name_start < 100) --name_start;
    const std::string name = as_variable(part(name_start, space));
    if (name.find('_') == std::string::npos || !has_word(name + ' ', strong_endings, " ") ||
        !is_secret_name(name))
      return;
    const std::size_t start = past(space, " \"'");
    const std::string value = part(start, past_word(start, "_-+/=.~%!^*@#"));
    if (value.size() >= 12 && value.find_first_of("0123456789") != std::string::npos &&
        value.find_first_not_of("0123456789.+-emuns") != std::string::npos &&
        value.find('=') >= value.find_last_not_of('='))
      take(start, start + value.size());
  }

  // As in .netrc's `login me password VALUE`, in one line or in two.
  void take_login(std::size_t word) {
    const char* const blanks = " \t\r\n";
    const auto word_before = [&](std::size_t i) -> std::size_t {
      for (const std::size_t end = i; is_one_of(i - 1, blanks) && end - i < 100;) --i;
      return back_to(i, blanks);
    };
    const std::size_t login = word_before(word_before(word));
    const std::size_t machine = word_before(word_before(login));
    const std::size_t start = past(word + std::strlen("password"), " \t");
    if (has_at(login, "login ") && has_at(machine, "machine ") && is_one_of(start - 1, blanks))
      take_argument(start, first_of(start, blanks));
  }

  // Whatever the scheme of an Authorization, and all of a Cookie.
  void take_header(std::size_t colon) {
    const std::size_t name_end = is_one_of(colon - 1, "\"'") ? colon - 1 : colon;
    if (!is_one_of(name_end - 1, "nNeE")) return;
    const std::string name =
        as_variable(part(name_end - std::min<std::size_t>(name_end, 13), name_end)) + '\n';
    const std::size_t start = past(colon + 1, " \"'");
    if (has_word(name, "COOKIE", "\n")) {
      const std::size_t end = first_of(start, "\r\n\"'");
      if (is_one_of(past_word(start, "_-."), "=")) take(start, end);
    } else if (has_word(name, "AUTHORIZATION", "\n")) {
      const std::size_t rest = past_word(start, "-") + 1;
      if (!is_one_of(rest - 1, " ")) return;
      const std::size_t end = past_word(rest, "_-.+/=~:");
      const bool has_fields = part(rest, end).find('=') < part(rest, end).find_last_not_of('=');
      const bool is_prose =
          part(rest, end).find_first_not_of("abcdefghijklmnopqrstuvwxyz.:") == std::string::npos &&
          end - rest < 12 && as_variable(part(start, rest)) != "TOKEN ";
      if (end - rest >= 6 && !is_prose) take(rest, has_fields ? first_of(rest, "\r\n'\"") : end);
    }
  }

  // As in a signed URL.
  void take_query_value(std::size_t start) {
    const std::size_t sign = past_word(start, "_-");
    if (!is_one_of(sign, "=") || is_one_of(sign + 1, "${*")) return;
    const std::string name = as_variable(part(start, sign));
    const std::size_t end = past_word(sign + 1, "_-+/=.~%");
    if ((name == "SIG" || name == "PWD" || is_secret_name(name)) && end - sign > 6)
      take(sign + 1, end);
  }

  // A user without a password is a secret only if it looks like a token.
  void take_user(std::size_t start) {
    const std::string host = part(start, past_word(start, "-._~%!$&*+=:@^#"));
    const std::size_t end = host.rfind('@');
    if (end == std::string::npos) return;
    if (host.find(':') < end || end >= (is_made_of_words(host.substr(0, end)) ? 20U : 12U))
      take(start, start + end);
  }

  // The start of the bytes before `i` that are none of these.
  std::size_t back_to(std::size_t i, const char* bytes) const {
    const std::size_t limit = i - std::min(i, most_value_bytes);
    while (i > limit && !is_one_of(i - 1, bytes)) --i;
    return i;
  }

  // As in Go's app:VALUE@tcp(db:3306)/name.
  void take_data_source(std::size_t sign) {
    const std::size_t end = past_word(sign + 1, "");
    const std::string network = ' ' + part(sign + 1, end) + ' ';
    if (!is_one_of(end, "(") ||
        std::strstr("  tcp tcp4 tcp6 udp unix ", network.c_str()) == nullptr)
      return;
    const std::size_t colon = first_of(back_to(sign, " \t\r\n\"'"), ":");
    if (colon < sign && !has_at(colon, ":${")) take(colon + 1, sign);
  }

  // As in <password>VALUE</password>. The closing tag has the name without any attributes.
  void take_element(std::size_t close) {
    const std::size_t end = past_word(close + 2, "_-.:");
    const std::string name = as_variable(part(back_to(end, ":/"), end));
    if (!is_one_of(end, ">") ||
        (name != "PWD" && name != "PASS" && !has_word(name + ' ', strong_endings, " ")))
      return;
    const bool is_quoted = has_at(close - 3, "]]>");
    const std::size_t start = past(back_to(close - (is_quoted ? 3 : 0), ">"), " \t\r\n");
    if (start + 4 <= close && !has_at(start, "${") && !has_at(start, "***")) take(start, close);
  }

  // As in ODBC's Uid=me;Pwd=VALUE; where braces quote a value. The shell's PWD is a path.
  void take_connection_field(std::size_t sign) {
    if (!is_one_of(sign - 1, "dD")) return;
    std::size_t name_start = sign;
    while (is_word_byte(name_start - 1, "_") && sign - name_start < 10) --name_start;
    const std::string name = as_variable(part(name_start, sign));
    if ((name != "PWD" && name != "PASSWORD") || has_at(name_start, "PWD=/") ||
        has_at(sign, "=${") || has_at(sign, "=$PWD"))
      return;
    const bool is_quoted = is_one_of(sign + 1, "{");
    const std::size_t start = sign + (is_quoted ? 2 : 1);
    const std::size_t end = first_of(start, is_quoted ? "}\r\n" : "; \t\r\n\"'");
    const bool is_field = is_one_of(name_start - 1, ";") || has_at(name_start - 2, "; ") ||
                          is_one_of(end + (is_quoted ? 1 : 0), ";");
    if (is_field && end >= start + 4) take(start, end);
  }

  // From a BEGIN line to the END line, of which a text that was cut may have only one.
  std::size_t take_key(std::size_t at) {
    const std::size_t near = at - std::min<std::size_t>(at, 24);
    const std::size_t begin = part(near, at).find("-----BEGIN");
    if (begin != std::string::npos) {
      const std::size_t start = past_word(at, " ") + 5;
      const std::size_t size = part(at, at + secret_mask::most_secret_bytes).find("-----END");
      std::size_t end = size != std::string::npos ? at + size : past_word(start, "+/=\r\n");
      while (is_one_of(end - 1, " \r\n")) --end;
      return take(std::min(end, text_->find_first_not_of(" \r\n", start)), end);
    }
    const std::size_t end = part(near, at).find("-----END");
    if (end == std::string::npos || (!found_.empty() && found_.back().second + 40 > near)) return 0;
    std::size_t start = near + end;
    while (is_word_byte(start - 1, "+/= \r\n")) --start;
    take(start, near + end);
    return 0;
  }

  // Between quotes it may hold spaces and any sign.
  std::size_t take_quoted_password(const std::string& variable, std::size_t start) {
    if (!is_one_of(start - 1, "\"'") || is_one_of(start, " {<%") ||
        !has_word(variable + ' ', "PASSWORD PASSWD PASSPHRASE SECRET", " "))
      return 0;
    const std::string quote = part(start - 1, start);
    const std::size_t end = first_of(start, (quote + "\r\n").c_str());
    return is_one_of(end, quote.c_str()) && end >= start + 6 ? take(start, end) : 0;
  }

  // As in PASSWORD=... or "api_key": "...". In "unexpected token: identifier" and "time per token:
  // 12.5" the value is no secret, nor in TOKEN=$OTHER.
  std::size_t take_named_value(std::size_t sign) {
    const std::size_t name_end = is_one_of(sign - 1, "\"' ") ? sign - 1 : sign;
    std::size_t name_start = name_end;
    while (is_word_byte(name_start - 1, "_-") && name_end - name_start < 100) --name_start;
    std::size_t start = sign + 1;
    while (start < sign + 3 && is_one_of(start, " \"'")) ++start;
    if (name_end - name_start < 3 || is_one_of(start, "$*:&/")) return 0;
    const std::string name = part(name_start, name_end);
    const std::string variable = as_variable(name);
    const bool is_variable = name == variable && name.find('_') != std::string::npos;
    const bool is_strong = has_word(variable + ' ', strong_endings, " ");
    if (!is_secret_name(name)) return 0;
    if (const std::size_t last = take_quoted_password(variable, start)) return last;
    // It may be a user's name with the password.
    const bool is_pair = has_word(variable + ' ', "_AUTH _CREDS", " ");
    const std::size_t end = past_word(start, is_pair ? "_-+/=.~%!$^*@#:" : "_-+/=.~%!$^*@#");
    const std::string value = part(start, end);
    const bool is_prose = is_one_of(sign, ":") && !is_variable &&
                          value.find_first_of("0123456789") == std::string::npos;
    const bool is_evident =
        (is_variable || is_strong) && value.size() >= (is_strong ? 6U : 16U) && !is_prose;
    if ((!is_evident && !is_doubtful_secret(variable, value)) ||
        value.find_first_not_of("0123456789.+-emuns") == std::string::npos)
      return 0;
    return take(start, end);
  }

  const std::string* text_;
  secret_places found_;
};

}  // namespace

bool is_secret_name(const std::string& name) {
  const std::string variable = as_variable(name) + ' ';
  if (has_word(variable, harmless_endings, " ")) return false;
  return has_word(variable, strong_endings, " ") || has_word(variable, strong_endings, "_") ||
         has_word(variable, weak_endings, " ") || has_word(variable, "_KEY AUTH WEBHOOK", "_");
}

secret_places secrets_by_shape(const std::string& text) {
  return shape_finder(text).find();
}

}  // namespace protocol
}  // namespace gpusweep
