package io.headrace.importer.mappings;

import io.headrace.importer.draft.Draft;
import java.util.LinkedHashMap;
import java.util.Map;

/** Carries over a login that StreamSets keeps in one setting. */
final class Logins {
    private Logins() {}

    /** Turns {@code user:password} into the keys {@code user} and {@code password}, both read from the environment. */
    static Map<String, String> split(String login, Draft draft) {
        Map<String, String> keys = new LinkedHashMap<>();
        if (!login.isEmpty()) {
            keys.put("user", draft.secret("user", "user of " + login));
            keys.put("password", draft.secret("password", "password of " + login));
        }
        return keys;
    }
}
