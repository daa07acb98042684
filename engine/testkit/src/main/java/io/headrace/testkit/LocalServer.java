package io.headrace.testkit;

import static java.util.Objects.requireNonNull;

import io.headrace.core.Engine;
import io.headrace.engine.flow.StageType;
import io.headrace.kit.Threads;
import io.headrace.kit.config.Address;
import io.headrace.server.Server;
import io.headrace.server.config.ConfigLoader;
import io.headrace.server.config.Probes;
import io.headrace.server.config.ServerConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A real server in this JVM, on free loopback ports, which a test class holds in a {@code RegisterExtension} field. It has the sources, stages, targets and formats that are on the test's class path. */
public final class LocalServer extends Client implements BeforeEachCallback, AfterEachCallback {
    /** The server's disk, which a test can stall, fill or fail. */
    public final GatedDisk disk = new GatedDisk();

    private final List<StageType<?>> addedStages = new ArrayList<>();
    private @Nullable Path folder;
    private @Nullable Server server;

    /** Lets configs name a stage that {@link java.util.ServiceLoader} does not find, such as one written inside a test. */
    public LocalServer withStage(StageType<?> type) {
        addedStages.add(type);
        return this;
    }

    @Override
    public void beforeEach(ExtensionContext context) throws IOException {
        JvmFlags.check();
        folder = Files.createTempDirectory("headrace-test").toRealPath();
    }

    @Override
    public void afterEach(ExtensionContext context) throws IOException {
        disk.release();
        stop();
        if (folder != null) {
            try (Stream<Path> paths = Files.walk(folder)) {
                for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(path);
                }
            }
        }
    }

    /** Starts, or starts again, with these lines of config. Sources {@code http} and {@code tcp} are added if it has none. */
    public LocalServer start(String... yaml) throws IOException {
        startHeld(yaml);
        startFlows();
        return this;
    }

    /** Starts what {@link #startHeld} held. */
    public void startFlows() {
        requireNonNull(server, "Start the server first.").startFlows();
    }

    /** Stops the server and does what {@code run --once} does. Returns whether every flow got to the end. */
    public boolean drain() throws IOException {
        stop();
        try (Engine engine = Server.openEngine(load(), disk, InstantSource.system())) {
            return engine.drain();
        }
    }

    /** Starts with its flows not running. */
    public LocalServer startHeld(String... yaml) throws IOException {
        stop();
        Files.writeString(
                config(),
                (String.join("", yaml).matches("(?s).*admin: \\{.*") ? "" : "admin: {listen: 0}\n")
                        + String.join("\n", yaml));
        Address free = Address.parse("0");
        Supplier<ServerConfig> loader = () -> load().withListener("http", free).withListener("tcp", free);
        server = Server.start(loader.get(), disk, InstantSource.system());
        server.reloadWith(loader);
        addresses = server.addresses();
        return this;
    }

    public void stop() throws IOException {
        if (server != null) {
            server.close();
        }
    }

    /** The test's own temporary folder. Relative paths in the config start here. */
    public Path folder() {
        return requireNonNull(folder, "Hold the server in a field with @RegisterExtension.");
    }

    public Path config() {
        return folder().resolve("config.yaml");
    }

    public Path data() {
        return folder().resolve("data");
    }

    private ServerConfig load() {
        return ConfigLoader.loadWith(config(), addedStages);
    }

    /** Does what {@code check --connect} does with the current config, in the background. */
    public CompletableFuture<List<Probes.Outcome>> probe() {
        ServerConfig config = load();
        return CompletableFuture.supplyAsync(
                () -> Probes.run(config), task -> Threads.daemon("probes", task).start());
    }
}
