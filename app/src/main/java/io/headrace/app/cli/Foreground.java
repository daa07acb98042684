package io.headrace.app.cli;

import io.headrace.core.Engine;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.io.Disk;
import io.headrace.kit.IoErrors;
import io.headrace.server.Server;
import io.headrace.server.config.ServerConfig;
import java.io.IOException;
import java.time.InstantSource;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a server as this process: the {@code ready} line, signals and the exit status. */
final class Foreground {
    private static final Logger LOG = LoggerFactory.getLogger(Foreground.class);

    private Foreground() {}

    /** Returns only if the server fails, or a {@code finish} target ends the run. A signal ends the process from its own thread. */
    static int serve(ServerConfig config, @Nullable Supplier<ServerConfig> loader, Disk disk) throws IOException {
        Server server = Server.start(config, disk, InstantSource.system());
        Runnable halt = () -> {
            synchronized (Foreground.class) { // A second signal waits for the first one's stop.
                Runtime.getRuntime().halt(stop(server));
            }
        };
        Signals.onStop(status -> halt.run());
        Runtime.getRuntime().addShutdownHook(new Thread(halt, "headrace-stop"));
        if (loader != null && !Signals.on("HUP", () -> reload(server))) {
            LOG.warn("This JVM does not pass SIGHUP on. Reload with 'headrace reload'.");
        }
        LOG.info(
                "The console is at {}://{}/",
                config.admin().tls() == null ? "http" : "https",
                server.addresses().get(ServerConfig.ADMIN_ID));
        LOG.info("Journal in {}", config.data().toAbsolutePath());
        if (config.sources().isEmpty()
                && config.flows().values().stream().allMatch(flow -> flow.from().cluster() == null)) {
            LOG.warn("The config has no sources, so no record can arrive. Add one, or give --http or --tcp.");
        }
        StringJoiner ready = new StringJoiner(" ").add("ready");
        server.addresses().forEach((id, address) -> ready.add(id + "=" + address));
        if (loader != null) {
            server.reloadWith(loader);
        }
        System.out.println(ready);
        server.startFlows(); // After the line, which must be the first on standard output.

        CompletableFuture<Integer> status = new CompletableFuture<>();
        var unusedFailure = server.failure().thenRun(() -> status.complete(Commands.FAILURE));
        var unusedFinish = server.finished().thenRun(() -> status.complete(finishStatus(server)));
        return status.join(); // The shutdown hook closes the server.
    }

    /** A failure only if a finish has left records undelivered. A signal that cuts a finish short is an ordinary stop. */
    private static int finishStatus(Server server) {
        return server.finished().isCancelled() || server.finished().getNow(true) ? 0 : Commands.FAILURE;
    }

    /** Drains every flow. A signal has them finish their files where they are. */
    static int drain(ServerConfig config, boolean closesWindows, Disk disk) throws IOException {
        try (Engine engine = Server.openEngine(config, disk, InstantSource.system())) {
            Runtime.getRuntime().addShutdownHook(new Thread(engine::stopFlows, "headrace-stop"));
            AtomicInteger signalled = new AtomicInteger();
            Signals.onStop(status -> {
                signalled.set(status);
                engine.stopFlows();
                System.exit(status);
            });
            boolean isDrained = engine.drain(closesWindows);
            return signalled.get() != 0 ? signalled.get() : isDrained ? 0 : Commands.FAILURE;
        }
    }

    private static void reload(Server server) {
        try {
            server.reload();
        } catch (HeadraceException alreadyLogged) { // The status shows it too.
        } catch (IOException e) {
            LOG.error("The reload failed: {}", IoErrors.describe(e));
        }
    }

    private static int stop(Server server) {
        try {
            server.close();
        } catch (IOException | RuntimeException e) {
            server.failure().complete(e);
        }
        if (!server.failure().isDone()) {
            return finishStatus(server);
        }
        Throwable failure = server.failure().join();
        LOG.error(
                "Stopped, because the journal could not be written: {}. Nothing was acknowledged that is not stored."
                        + " Mend the disk, and start again.",
                IoErrors.describe(failure),
                failure instanceof IOException ? null : failure);
        return Commands.FAILURE;
    }
}
