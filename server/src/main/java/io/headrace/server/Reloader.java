package io.headrace.server;

import io.headrace.core.Engine;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.config.Secret;
import io.headrace.engine.io.Documents;
import io.headrace.ingest.access.Token;
import io.headrace.ingest.access.Tokens;
import io.headrace.server.config.ConfigException;
import io.headrace.server.config.Fingerprints;
import io.headrace.server.config.ServerConfig;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Holds the parts of a server's config that can change while it runs, and changes them. Safe for any thread. */
final class Reloader {
    private static final Logger LOG = LoggerFactory.getLogger(Reloader.class);

    /** Attributes that a config has had its targets act on, in lower case. */
    final Set<String> obeyed = ConcurrentHashMap.newKeySet();

    final Tokens senderTokens = new Tokens();
    final Tokens adminTokens = new Tokens();

    private final CompletableFuture<Void> opened = new CompletableFuture<>();
    private final Engine engine;
    private final Secret ownToken;
    private Fingerprints prints;
    private volatile ServerConfig current;
    private volatile @Nullable Supplier<ServerConfig> loader;
    private volatile String warning = "";
    private volatile boolean closed;

    Reloader(ServerConfig config, Engine engine, Secret ownToken) {
        this.engine = engine;
        this.ownToken = ownToken;
        this.current = config;
        this.prints = Fingerprints.of(config);
        guard(config);
        engine.metrics.gauge(
                "headrace_config_last_reload_successful",
                "0 if the last reload was refused.",
                () -> warning.isEmpty() ? 1 : 0);
    }

    ServerConfig current() {
        return current;
    }

    String warning() {
        return warning;
    }

    void loadWith(Supplier<ServerConfig> next) {
        loader = next;
    }

    /** Reloads wait for this, which follows the start of the flows. */
    void open() {
        opened.complete(null);
    }

    void close() {
        closed = true;
        open();
    }

    synchronized Map<String, Object> reload() throws IOException {
        Supplier<ServerConfig> from = loader;
        if (from == null) {
            throw new HeadraceException(
                    ErrorCode.CONFIG_REFUSED,
                    "This server was started without a config, so it has none to read again. Restart it with one.");
        }
        opened.join();
        try {
            Map<String, Object> changes = apply(from.get());
            warning = "";
            LOG.info("Reloaded the config: {}", Documents.write(changes));
            return changes;
        } catch (RuntimeException e) {
            String why = e instanceof ConfigException || e instanceof HeadraceException ? e.getMessage() : e.toString();
            warning = "The reload was refused, and the earlier config runs on.\n" + why;
            LOG.error("{}", warning);
            throw new HeadraceException(
                    e instanceof HeadraceException known ? known.code() : ErrorCode.CONFIG_REFUSED, warning);
        }
    }

    private Map<String, Object> apply(ServerConfig next) throws IOException {
        Fingerprints after = Fingerprints.of(next);
        Set<String> fixed = Fingerprints.differing(prints.fixed(), after.fixed());
        if (!fixed.isEmpty()) {
            throw new HeadraceException(
                    ErrorCode.CONFIG_REFUSED,
                    "These change only with a restart: " + String.join(", ", fixed)
                            + ". Restart the server, or put them back.");
        }
        if (closed) {
            throw new HeadraceException(
                    ErrorCode.SHUTTING_DOWN, "The server is stopping. It reads the config when it next starts.");
        }
        Set<String> flows = Fingerprints.differing(prints.flows(), after.flows());
        Set<String> sources = Fingerprints.differing(prints.sources(), after.sources());
        refuseRenames("source", prints.sources(), after.sources(), id -> true);
        refuseRenames(
                "cluster flow",
                prints.flows(),
                after.flows(),
                id -> next.flow(id).from().cluster() != null);
        engine.flows().reload(next.flows(), flows);
        engine.reloadSources(next.sources(), sources);
        guard(next);
        Map<String, Object> changes = Documents.object(
                "flows", describe(flows, prints.flows(), after.flows()),
                "sources", describe(sources, prints.sources(), after.sources()),
                "tokens", !prints.tokens().equals(after.tokens()));
        prints = after;
        current = next;
        return changes;
    }

    /** The position of a source or cluster flow is stored under its id. Ordinary flows have their own guard, which outlasts a restart. */
    private static void refuseRenames(
            String kind, Map<String, String> before, Map<String, String> after, Predicate<String> applies) {
        before.forEach((old, print) -> after.forEach((id, same) -> {
            if (!after.containsKey(old) && !before.containsKey(id) && print.equals(same) && applies.test(id)) {
                throw new HeadraceException(
                        ErrorCode.CONFIG_REFUSED,
                        "The %s '%s' looks like '%s' renamed. A position goes by the id, so it could read everything again. Keep the id, or if that is meant, remove it in one reload and add it in the next."
                                .formatted(kind, id, old));
            }
        }));
    }

    private void guard(ServerConfig config) {
        config.flows().values().stream()
                .flatMap(flow -> flow.targets().stream())
                .flatMap(target -> target.effects().obeyed().stream())
                .forEach(name -> obeyed.add(name.toLowerCase(Locale.ROOT)));
        List<Token> tokens = new ArrayList<>(config.tokens().values());
        senderTokens.replace(tokens);
        if (!tokens.isEmpty()) {
            tokens.add(new Token(ownToken, List.of(Token.Right.ADMIN), List.of()));
        }
        adminTokens.replace(tokens);
    }

    private static Map<String, Object> describe(
            Set<String> ids, Map<String, String> before, Map<String, String> after) {
        Map<String, Object> changes = new LinkedHashMap<>();
        ids.forEach(id ->
                changes.put(id, !before.containsKey(id) ? "added" : after.containsKey(id) ? "changed" : "removed"));
        return changes;
    }
}
