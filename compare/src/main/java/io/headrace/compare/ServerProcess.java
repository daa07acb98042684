package io.headrace.compare;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.headrace.kit.config.Address;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;

/** A server in a process of its own. */
final class ServerProcess implements Closeable {
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private final long startedNanos = System.nanoTime();
    private final Path log;
    private final Process process;

    /** Runs it in a folder, where its output goes to a file. */
    ServerProcess(Path folder, List<String> command) throws IOException {
        log = Files.createTempFile(Files.createDirectories(folder), "output", ".txt");
        process = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
    }

    /** Runs a class of this class path. */
    static ServerProcess java(Path folder, List<String> flags, String main, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(
                List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
        command.addAll(flags);
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), main));
        command.addAll(List.of(arguments));
        return new ServerProcess(folder, command);
    }

    /** The port is below the range that the system hands out, so no outgoing connection takes it before the server does. */
    static Address freeAddress() {
        while (true) {
            try (ServerSocket free =
                    new ServerSocket(20_000 + new Random().nextInt(12_000), 1, InetAddress.getLoopbackAddress())) {
                return new Address("127.0.0.1", free.getLocalPort());
            } catch (IOException taken) {
                // Another try.
            }
        }
    }

    /** Waits until it has printed this, and returns the seconds since its start. */
    double await(String text) throws IOException {
        while (true) {
            boolean isLast = !process.isAlive() || System.nanoTime() - startedNanos > PATIENCE.toNanos();
            String output = output();
            if (output.contains(text)) {
                return (System.nanoTime() - startedNanos) / 1e9;
            }
            if (isLast) {
                close();
                throw new IOException("A server did not say '" + text + "'. It printed:\n" + output);
            }
            LockSupport.parkNanos(MILLISECONDS.toNanos(5));
        }
    }

    void awaitEnd() throws IOException {
        if (process.onExit().orTimeout(PATIENCE.toMillis(), MILLISECONDS).join().exitValue() != 0) {
            throw new IOException("A program failed. It printed:\n" + output());
        }
    }

    boolean isAlive() {
        return process.isAlive();
    }

    String output() throws IOException {
        return Files.readString(log, ISO_8859_1);
    }

    /** Sends a signal, such as {@code TERM}, and waits for the server to end by itself. */
    void stop(String signal) throws IOException {
        try {
            if (process.isAlive()) {
                new ProcessBuilder("sh", "-c", "kill -" + signal + " " + process.pid()).start();
            }
            if (!process.waitFor(PATIENCE.toMillis(), MILLISECONDS)) {
                throw new IOException("A server did not end on SIG" + signal + ". It printed:\n" + output());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            close();
        }
    }

    ProcessUsage usage() {
        return new ProcessUsage(process.toHandle());
    }

    /** Its data is thrown away, so it need not stop cleanly. */
    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
