package io.headrace.app.rig;

import io.headrace.kit.config.Address;
import io.headrace.server.Engine;
import io.headrace.server.Server;
import io.headrace.server.config.ConfigLoader;
import io.headrace.server.config.ServerConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A real server in this JVM, on free loopback ports, which a test class holds in a {@code RegisterExtension} field. */
public final class LocalServer extends Client implements BeforeEachCallback, AfterEachCallback {
    public final GatedDisk disk = new GatedDisk();
    private Path folder;
    private Server server;

    @Override
    public void beforeEach(ExtensionContext context) throws IOException {
        folder = Files.createTempDirectory("headrace-test").toRealPath();
    }

    @Override
    public void afterEach(ExtensionContext context) throws IOException {
        disk.release();
        stop();
        Project.delete(folder);
    }

    /** Starts, or starts again, with these lines of config. Sources {@code http} and {@code tcp} are added if it has none. */
    public LocalServer start(String... yaml) throws IOException {
        startHeld(yaml);
        server.startFlows();
        return this;
    }

    /** Starts what {@link #startHeld} held. */
    public void startFlows() {
        server.startFlows();
    }

    /** Stops the server and does what {@code run --once} does. Returns whether every flow got to the end. */
    public boolean drain() throws IOException {
        stop();
        try (Engine engine = Engine.open(ConfigLoader.load(config(), Map.of(), null), disk, InstantSource.system())) {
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
        Supplier<ServerConfig> loader = () -> ConfigLoader.loadToServe(config(), Map.of(), null)
                .withListener("http", free)
                .withListener("tcp", free);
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

    public Path folder() {
        return folder;
    }

    public Path config() {
        return folder.resolve("config.yaml");
    }

    public Path data() {
        return folder.resolve("data");
    }
}
