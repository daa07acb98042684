package io.headrace.app.rig;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headrace.kit.config.Address;
import io.headrace.testkit.Client;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A child process, with its output in files. */
public final class Child extends Client {
    private static final Duration PATIENCE = Duration.ofMinutes(3);

    private final Process process;
    private final Path out;
    private final Path err;

    Child(ProcessBuilder builder, Path logs) throws IOException {
        out = Files.createTempFile(logs, "out", "");
        err = Files.createTempFile(logs, "err", "");
        process =
                builder.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
    }

    /** Waits for a server's {@code ready} line, and takes the addresses from it. */
    public Child awaitReady() {
        await().atMost(PATIENCE)
                .pollInterval(Duration.ofMillis(10))
                .until(() -> out().contains("\n") || !process.isAlive());
        assertThat(out()).as(err()).startsWith("ready");
        addresses = Pattern.compile("(\\S+)=(\\S+)")
                .matcher(out().lines().findFirst().orElseThrow())
                .results()
                .collect(Collectors.toMap(found -> found.group(1), found -> Address.parse(found.group(2))));
        return this;
    }

    public OutputStream in() {
        return process.getOutputStream();
    }

    public String out() {
        return read(out);
    }

    public String err() {
        return read(err);
    }

    public long pid() {
        return process.pid();
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    /** Waits for the exit status. */
    public int status() {
        return process.onExit().orTimeout(PATIENCE.toSeconds(), SECONDS).join().exitValue();
    }

    public Child expect(int status) {
        assertThat(status()).as(this::err).isEqualTo(status);
        return this;
    }

    /** Sends SIGTERM. */
    public Child terminate() {
        process.destroy();
        return this;
    }

    /** Sends SIGKILL and waits. */
    public void kill() {
        List<ProcessHandle> descendants = process.descendants().toList();
        process.destroyForcibly();
        descendants.forEach(ProcessHandle::destroyForcibly);
        status();
    }

    private static String read(Path file) {
        try {
            return new String(Files.readAllBytes(file), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
