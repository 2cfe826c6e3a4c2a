// One process runs all the tests, since making their database takes longer than they do.
import "./overview.mjs";
import "./views.mjs";
import "./navigation.mjs";
import "./layout.mjs";
