package io.headrace.server.config;

import io.headrace.engine.Names;
import io.headrace.ingest.access.TlsSettings;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What must hold of a config's tokens and TLS files. */
final class AccessRules {
    private AccessRules() {}

    static void checkTokens(ServerConfig config, Findings findings) {
        Map<String, String> owners = new HashMap<>();
        config.tokens().forEach((name, token) -> {
            String other = owners.putIfAbsent(token.secret().reveal().strip(), name);
            if (other != null) {
                findings.add(
                        "tokens." + name + ".secret",
                        Names.quote(other) + " has the same secret. Give each token its own.");
            }
        });
        config.adminProblem().ifPresent(problem -> findings.add("admin.listen", problem));
        config.listeners().forEach((id, listener) -> {
            if (listener.servesRecords()) {
                config.exposure(listener.listen())
                        .ifPresent(problem -> findings.add("sources." + id + ".listen", problem));
            }
        });
    }

    static void checkTls(ServerConfig config, Findings findings) {
        checkTls(config.admin().tls(), "admin.tls", findings);
        config.listeners().forEach((id, listener) -> checkTls(listener.tls(), "sources." + id + ".tls", findings));
    }

    private static void checkTls(@Nullable TlsSettings tls, String key, Findings findings) {
        try {
            if (tls != null) {
                tls.load();
            }
        } catch (IllegalArgumentException e) {
            findings.add(key, e.getMessage());
        }
    }
}
