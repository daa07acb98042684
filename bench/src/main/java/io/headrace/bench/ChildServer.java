package io.headrace.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.headrace.kit.config.Address;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.agrona.IoUtil;

/** A server that the benchmark starts through the launcher, with its data in a folder of its own. */
public final class ChildServer implements Closeable {
    private final Map<String, Address> listeners = new HashMap<>();
    private final Thread cleanUp = new Thread(this::stop);
    private final Path folder;
    private final ProcessBuilder builder;
    private volatile Process process;

    public ChildServer(Path parent, String heap, String config) throws IOException {
        folder = Files.createTempDirectory(parent, "headrace-bench");
        builder = new ProcessBuilder(
                        System.getProperty("headrace.launcher"),
                        "run",
                        Files.writeString(folder.resolve("config.yaml"), config).toString(),
                        "--http",
                        "0",
                        "--tcp",
                        "0",
                        "--admin",
                        "0")
                .redirectError(ProcessBuilder.Redirect.INHERIT);
        builder.environment().merge("JAVA_OPTS", "-Xmx" + heap, (theirs, ours) -> ours + " " + theirs);
        process = builder.start();
        Runtime.getRuntime().addShutdownHook(cleanUp);
        awaitReady();
    }

    /** Stops the server and starts it again on the same data, which closes the open segment. The listeners get new ports. */
    public void restart() throws IOException {
        process.destroy();
        process.onExit().join();
        process = builder.start();
        awaitReady();
    }

    private void awaitReady() throws IOException {
        String ready = process.inputReader(UTF_8).readLine();
        if (ready == null) {
            close();
            throw new IOException("The benchmark's server did not start. Its reasons are above.");
        }
        Pattern.compile("(\\S+)=(\\S+)")
                .matcher(ready)
                .results()
                .forEach(found -> listeners.put(found.group(1), Address.parse(found.group(2))));
    }

    public Path folder() {
        return folder;
    }

    public ProcessHandle process() {
        return process.toHandle();
    }

    public Address listener(String id) {
        return requireNonNull(listeners.get(id));
    }

    /** Deletes every segment but the open one, so that a long benchmark needs little disk. */
    public void dropClosedSegments() throws IOException {
        try (Stream<Path> listing = Files.list(folder.resolve("data/journal"))) {
            // The server may be moving a rewritten file in. The next call deletes what is left.
            listing.filter(folder ->
                            Character.isDigit(folder.getFileName().toString().charAt(0)))
                    .sorted(Comparator.reverseOrder())
                    .skip(1)
                    .forEach(segment -> IoUtil.delete(segment.toFile(), true));
        }
    }

    /** It can be repeated. */
    @Override
    public void close() {
        Runtime.getRuntime().removeShutdownHook(cleanUp);
        stop();
    }

    private void stop() {
        process.destroy();
        process.onExit().join();
        IoUtil.delete(folder.toFile(), false);
    }
}
