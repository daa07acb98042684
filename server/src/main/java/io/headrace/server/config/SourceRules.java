package io.headrace.server.config;

import io.headrace.engine.Names;
import io.headrace.engine.source.PollingType;
import io.headrace.kit.config.Address;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What must hold between a config's sources. */
final class SourceRules {
    private SourceRules() {}

    static void check(ServerConfig config, Findings findings) {
        Map<Address, String> listeners = new HashMap<>(Map.of(config.admin().listen(), ServerConfig.ADMIN_ID));
        config.sources().forEach((id, source) -> {
            checkId(id, "sources." + id, findings);
            if (source.type() instanceof PollingType<?> type) {
                folders(type, source.config())
                        .forEach(folder -> checkFolder(config, folder, "sources." + id + ".path", findings));
            }
        });
        config.listeners().forEach((id, listener) -> {
            Address listen = listener.listen();
            String other = listeners.putIfAbsent(listen, id);
            if (other != null && listen.port() != 0) {
                findings.add(
                        "sources." + id + ".listen",
                        "'" + other + "' listens on " + listen + " too. Give each its own port.");
            }
        });
    }

    private static <C> List<Path> folders(PollingType<C> type, Object config) {
        return type.folders(type.configType().cast(config));
    }

    private static void checkFolder(ServerConfig config, Path folder, String key, Findings findings) {
        if (FlowRules.real(config.data()).startsWith(FlowRules.real(folder))) {
            findings.add(
                    key,
                    "it holds the data folder " + config.data()
                            + ", whose files must be neither read in nor removed. Choose a folder beside it.");
        }
    }

    /** An id also names streams, such as {@code errors.<id>}. */
    static void checkId(String id, String key, Findings findings) {
        if (!Names.isValid(id) || !Names.isValid(Names.errorStream(id))) {
            findings.add(key, Names.quote(id) + " is not an id. " + Names.RULE.replace("128", "121"));
        } else if (Names.isReserved(id) || id.equals(ServerConfig.ADMIN_ID)) {
            findings.add(key, Names.quote(id) + " is reserved for Headrace's own use. Choose another id.");
        }
    }
}
