// One process runs all the tests, since making their database takes longer than they do.
import "./overview.mjs";
import "./views.mjs";
import "./answers.mjs";
import "./choices.mjs";
import "./diagnosis.mjs";
import "./navigation.mjs";
import "./layout.mjs";
