package io.headrace.rig;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headrace.testkit.Needs;
import io.headrace.testkit.Relay;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.agrona.IoUtil;

/** A real server on a free loopback port, in a temporary folder. It ends with the JVM. */
public final class Daemon {
    public final int port = Relay.freePort();
    public final Path folder = Files.createTempDirectory("headrace-server").toRealPath();
    public final Map<String, String> environment = new HashMap<>();

    private final List<Process> processes = new CopyOnWriteArrayList<>();

    public Daemon() throws IOException {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            for (Process process : processes) {
                List<ProcessHandle> below = process.descendants().toList();
                process.destroyForcibly().onExit().join();
                below.forEach(ProcessHandle::destroyForcibly);
            }
            IoUtil.delete(folder.toFile(), true);
        }));
    }

    /** Makes something on first use, such as a server. A failure is not tried again. */
    public static <T> Supplier<T> once(Callable<T> make) {
        FutureTask<T> task = new FutureTask<>(make);
        return () -> {
            task.run();
            try {
                return task.get();
            } catch (InterruptedException | ExecutionException e) {
                throw e.getCause() instanceof RuntimeException skipOrFault ? skipOrFault : new IllegalStateException(e);
            }
        };
    }

    /** A program on the path or in a usual place. Without it the test is skipped, unless {@code CI} is set. */
    public static String program(String name) {
        return Needs.program(name).toString();
    }

    /** The class path that a module below {@code plugins}, such as {@code jms/qpid}, has gathered. */
    public static Path jars(String name) {
        return Project.ROOT.resolve("plugins/" + name + "/target/lib");
    }

    public Path write(String name, String text) throws IOException {
        return Files.writeString(folder.resolve(name), text);
    }

    /** Runs a command of its set-up to its end. */
    public void run(String... command) throws IOException {
        assertThat(launch(command).onExit().join().exitValue()).as(this::log).isZero();
    }

    public Process launch(String... command) throws IOException {
        if (!command[0].contains("/")) {
            Needs.program(command[0]);
        }
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(
                        ProcessBuilder.Redirect.appendTo(folder.resolve("log").toFile()));
        builder.environment().putAll(environment);
        Process process = builder.start();
        processes.add(process);
        return process;
    }

    /** Starts it, and waits until it listens. */
    public Daemon start(String... command) throws IOException {
        Process process = launch(command);
        await().atMost(Duration.ofMinutes(3))
                .pollInterval(Duration.ofMillis(100))
                .until(() -> !process.isAlive() || isListening());
        assertThat(process.isAlive()).as(this::log).isTrue();
        return this;
    }

    public Daemon startJava(String... arguments) throws IOException {
        return start(Stream.concat(
                        Stream.of(
                                System.getProperty("java.home") + "/bin/java",
                                "-XX:TieredStopAtLevel=1",
                                "-XX:+UseSerialGC",
                                "-Xmx1g"),
                        Stream.of(arguments))
                .toArray(String[]::new));
    }

    /** Makes {@code <name>.pem}, a certificate for this host name that is its own authority, and {@code <name>.key}. */
    public Path certify(String name, String host) throws IOException {
        run(
                "openssl",
                "req",
                "-x509",
                "-newkey",
                "rsa:2048",
                "-nodes",
                "-subj",
                "/CN=" + name,
                "-addext",
                "subjectAltName=" + host,
                "-keyout",
                name + ".key",
                "-out",
                name + ".pem");
        run("chmod", "a+rX", ".", name + ".key", name + ".pem");
        return folder.resolve(name + ".pem");
    }

    public String log() {
        try {
            return Files.readString(folder.resolve("log"), ISO_8859_1);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private boolean isListening() {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            return socket.isConnected();
        } catch (IOException notYet) {
            return false;
        }
    }
}
