package io.headrace.compare;

import io.headrace.bench.ChildServer;
import io.headrace.bench.FlowTrial;
import io.headrace.bench.HeadraceSubject;
import io.headrace.bench.RedisSubject;
import io.headrace.bench.Subject;
import io.headrace.bench.WireProtocol;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** Starts each server when it is first wanted, and stops them all. Their data is below one folder. */
final class Contenders implements Closeable {
    static final String HEADRACE = "Headrace";
    static final String HEADRACE_TCP = "Headrace, TCP";
    static final String HEADRACE_BULK = "Headrace, _bulk";
    static final String HEADRACE_OS = "Headrace, durability: os";
    static final String REDIS = "Redis";
    static final String REDIS_DEFAULT = "Redis, default: no log";
    static final String KAFKA = "Kafka";
    static final String KAFKA_DEFAULT = "Kafka, default: no sync";
    static final String NETTY = "Limit: bare Netty";
    static final String DISK = "Limit: synced writes";

    private static final String HEAP = "128m";

    final Path folder;
    private final Deque<AutoCloseable> started = new ArrayDeque<>();
    private final Map<String, Subject> subjects = new HashMap<>();
    private @Nullable KafkaBroker broker;
    private @Nullable ChildServer headrace;

    Contenders(Path folder) {
        this.folder = folder;
    }

    Subject get(String name) throws IOException {
        Subject subject = subjects.get(name);
        if (subject == null) {
            subject = keep(start(name));
            subjects.put(name, subject);
        }
        return subject;
    }

    /** The two contenders that also transform, route and deliver. */
    List<Subject> pipelines() throws IOException {
        return List.of(
                keep(new HeadracePipeline(new ChildServer(folder, HEAP, FlowTrial.CONFIG))),
                keep(new KafkaPipeline(KAFKA, broker(), folder.resolve("streams"))));
    }

    @Override
    public void close() {
        CloseHelper.closeAll(started);
    }

    private Subject start(String name) throws IOException {
        return switch (name) {
            case HEADRACE -> new HeadraceSubject(name, WireProtocol.HTTP, headrace());
            case HEADRACE_TCP -> new HeadraceSubject(name, WireProtocol.TCP, headrace());
            case HEADRACE_BULK -> new HeadraceSubject(name, WireProtocol.BULK, headrace());
            case HEADRACE_OS ->
                new HeadraceSubject(
                        name, WireProtocol.HTTP, new ChildServer(folder, HEAP, "journal: {durability: os}"));
            case REDIS -> redis(name, "redis", true).requireSync();
            case REDIS_DEFAULT -> redis(name, "redis-default", false);
            case KAFKA -> new KafkaSubject(name, broker(), "synced", true);
            case KAFKA_DEFAULT -> new KafkaSubject(name, broker(), "unsynced", false);
            case NETTY -> new BareNetty(folder.resolve("netty"));
            default -> throw new IllegalArgumentException(name);
        };
    }

    private ChildServer headrace() throws IOException {
        headrace = headrace != null ? headrace : new ChildServer(folder, HEAP, "");
        return headrace;
    }

    private RedisSubject redis(String name, String subfolder, boolean syncs) throws IOException {
        RedisServer server = keep(RedisServer.start(folder.resolve(subfolder), syncs));
        return new RedisSubject(name, server.address());
    }

    KafkaBroker broker() throws IOException {
        broker = broker != null ? broker : keep(new KafkaBroker(folder.resolve("kafka"), Duration.ofMillis(250)));
        return broker;
    }

    private <T extends AutoCloseable> T keep(T server) {
        started.push(server);
        return server;
    }
}
