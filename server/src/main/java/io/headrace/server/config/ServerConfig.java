package io.headrace.server.config;

import static java.util.Objects.requireNonNull;

import io.headrace.core.config.Component;
import io.headrace.core.config.FlowConfig;
import io.headrace.core.config.StreamPattern;
import io.headrace.core.consumer.PartitionRule;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Limits;
import io.headrace.engine.Names;
import io.headrace.engine.config.Secret;
import io.headrace.engine.config.Setting;
import io.headrace.engine.source.PollingType;
import io.headrace.engine.source.SourceType;
import io.headrace.ingest.ListenerType;
import io.headrace.ingest.access.TlsSettings;
import io.headrace.ingest.access.Token;
import io.headrace.ingest.http.HttpSource;
import io.headrace.ingest.tcp.TcpSource;
import io.headrace.kit.Suggestions;
import io.headrace.kit.config.Address;
import io.headrace.kit.config.Settings;
import io.headrace.kit.config.StandIns;
import io.headrace.kit.expression.Scope;
import io.headrace.storage.JournalSettings;
import io.headrace.storage.StreamSettings;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A whole config. */
public record ServerConfig(
        @Setting(doc = "The version of the config format.", fallback = "1", min = "1", max = "1")
        int version,

        @Setting(doc = "More files of the config: each a file, a folder, or a pattern such as flows/*.yaml.")
        List<String> include,

        @Setting(doc = "The data folder, which holds the journal.", fallback = "data")
        Path data,

        @Setting(doc = "How the journal is written.") JournalSettings journal,

        @Setting(doc = "Settings for single streams, by name or pattern. The most specific pattern applies.")
        Map<StreamPattern, StreamSettings> streams,

        @Setting(doc = "The listener for reading and control.")
        Admin admin,

        @Setting(
                doc =
                        "Secrets that clients present, by a name of your choosing. With any, every listener asks for one.")
        Map<String, Token> tokens,

        @Setting(doc = "Bounds on what senders can make the server hold.")
        Limits limits,

        @Setting(doc = "Named values, which settings read with ${runtime:conf('NAME')}.")
        Map<String, String> runtime,

        @Setting(doc = "Where records come from, by id.") Map<String, Component<SourceType<?>>> sources,
        @Setting(doc = "What is done with records, by id.") Map<String, FlowConfig> flows) {

    /** The id of the admin listener in the {@code ready} line. */
    public static final String ADMIN_ID = "admin";

    /** The {@code admin} section. */
    public record Admin(
            @Setting(
                    doc = "Address to listen on. Port 0 picks a free one. Any but loopback needs tokens.",
                    fallback = "127.0.0.1:8421")
            Address listen,

            @Setting(doc = "Host names that clients reach it by. IP addresses and localhost always work.")
            List<String> hosts,

            @Setting(doc = ListenerType.TLS_DOC, optional = true) @Nullable
            TlsSettings tls) {}

    /** What runs when no config is named. */
    public static ServerConfig defaults() {
        return Settings.defaults(ServerConfig.class)
                .withListener("http", Settings.defaults(HttpSource.Config.class).listen())
                .withListener("tcp", Settings.defaults(TcpSource.Config.class).listen());
    }

    /** The configs of the sources that listen, by id. */
    public Map<String, ListenerType.Config> listeners() {
        Map<String, ListenerType.Config> listeners = new LinkedHashMap<>();
        sources.forEach((id, source) -> {
            if (source.config() instanceof ListenerType.Config listener) {
                listeners.put(id, listener);
            }
        });
        return listeners;
    }

    /** The entries of {@code streams} that decide retention. */
    public Map<StreamPattern, StreamSettings> retainedStreams() {
        Map<StreamPattern, StreamSettings> retained = new LinkedHashMap<>(streams);
        retained.values().removeIf(StreamSettings::isOnlyOfPartitions);
        return retained;
    }

    public List<PartitionRule> partitionRules() {
        return streams.entrySet().stream()
                .flatMap(entry -> Stream.ofNullable(entry.getValue().partitions())
                        .map(count -> new PartitionRule(
                                entry.getKey(), count, entry.getValue().partitionKey())))
                .toList();
    }

    /** What a command-line expression may read. */
    public Scope scope() {
        return new Scope(System.getenv(), runtime, Scope.local().folder());
    }

    public FlowConfig flow(String id) {
        FlowConfig flow = flows.get(id);
        if (flow == null) {
            throw new HeadraceException(
                    ErrorCode.BAD_PARAMETER,
                    "There is no flow " + Names.quote(id) + ". "
                            + (flows.isEmpty()
                                    ? "Name a config that has it."
                                    : Suggestions.advice(id, flows.keySet())));
        }
        return flow;
    }

    public ServerConfig withData(Path folder) {
        return Settings.with(this, "data", folder);
    }

    public ServerConfig withAdmin(Address listen) {
        ServerConfig moved = Settings.with(this, "admin", Settings.with(admin, "listen", listen));
        moved.adminProblem().ifPresent(problem -> {
            throw new IllegalArgumentException(problem);
        });
        return moved;
    }

    /** The same, with nothing listening but a plain admin on a free loopback port, which only the data folder's owner can use. */
    public ServerConfig forOneCommand() {
        Token unknown = new Token(Secret.parse(UUID.randomUUID().toString()), List.of(Token.Right.READ), List.of());
        Map<String, Component<SourceType<?>>> capturing = new LinkedHashMap<>(sources);
        capturing.values().removeIf(source -> !(source.type() instanceof PollingType<?> type && type.capturesTables()));
        ServerConfig closed = Settings.with(Settings.with(this, "sources", capturing), "tokens", Map.of("", unknown));
        return Settings.with(closed, "admin", new Admin(Address.parse("0"), List.of(), null));
    }

    Optional<String> adminProblem() {
        return exposure(admin.listen());
    }

    /** What is wrong with letting clients read records at this address. */
    Optional<String> exposure(Address listen) {
        if (StandIns.areIn(listen.host())) {
            return Optional.empty();
        }
        InetAddress host = tokens.isEmpty() ? new InetSocketAddress(listen.host(), 0).getAddress() : null;
        return !tokens.isEmpty() || (host != null && host.isLoopbackAddress())
                ? Optional.empty()
                : Optional.of(
                        listen
                                + " is not a loopback address, and the config has no token to guard it with. Add one under tokens, or listen on 127.0.0.1.");
    }

    /** Moves the source of this type to another address, or adds one named after the type. */
    public ServerConfig withListener(String typeName, Address listen) {
        List<String> ids = sources.keySet().stream()
                .filter(id -> requireNonNull(sources.get(id)).type().name().equals(typeName))
                .toList();
        String id = ids.size() == 1 ? ids.get(0) : typeName;
        if (!ids.contains(id) && (!ids.isEmpty() || sources.containsKey(id))) {
            throw new IllegalArgumentException(
                    "it is unclear which source of the config this means. Set its listen key instead.");
        }
        Component<SourceType<?>> old = sources.get(id);
        SourceType<?> type = old != null
                ? old.type()
                : (SourceType<?>)
                        requireNonNull(Shapes.choices(SourceType.class).get(typeName));
        Object config = old != null ? old.config() : Settings.defaults(type.configType());
        Map<String, Component<SourceType<?>>> changed = new LinkedHashMap<>(sources);
        changed.put(id, new Component<>(type, Settings.with(config, "listen", listen)));
        return Settings.with(this, "sources", changed);
    }
}
