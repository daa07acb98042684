package io.headrace.testkit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** A loopback proxy that can be cut or frozen, and can let a commit through and hang up in place of its reply. */
public final class Relay implements AutoCloseable {
    /** The UDP port of the same number stands for a reserved TCP port, since only one socket on the machine can hold it. */
    private static final Set<DatagramSocket> RESERVATIONS = ConcurrentHashMap.newKeySet();

    private final ServerSocket listener = new ServerSocket(0, 64, InetAddress.getLoopbackAddress());
    private final Set<Socket> clients = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean armed = new AtomicBoolean();
    private final AtomicInteger connections = new AtomicInteger();
    private volatile boolean dropped;
    private volatile Runnable onDrop = () -> {};
    private volatile boolean isCut;
    private volatile @Nullable Pattern freezesAt;
    private volatile CompletableFuture<Void> thaw = CompletableFuture.completedFuture(null);

    /** Starts to forward connections to this loopback port. */
    public Relay(int serverPort) throws IOException {
        this(serverPort, text -> false);
    }

    /** {@code isCommit} picks the requests whose reply {@link #dropNextReply} drops. It sees each byte as one character. */
    public Relay(int serverPort, Predicate<String> isCommit) throws IOException {
        inBackground(() -> {
            while (true) {
                Socket client = listener.accept();
                connections.incrementAndGet();
                inBackground(() -> serve(client, serverPort, isCommit));
            }
        });
    }

    /**
     * Finds a free loopback TCP port, and reserves it until this JVM ends: no other call returns it, in any process. The port
     * is below the range that the system hands out, so it is still free when its server restarts.
     */
    public static int freePort() {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        while (true) {
            int port = 20_000 + new Random().nextInt(12_000);
            try {
                RESERVATIONS.add(new DatagramSocket(port, loopback));
                new ServerSocket(port, 1, loopback).close();
                return port;
            } catch (IOException taken) {
                // Another try.
            }
        }
    }

    public int port() {
        return listener.getLocalPort();
    }

    /** The relay's own {@code host:port}, to put in a config in place of the server's. */
    public String address() {
        return "127.0.0.1:" + port();
    }

    /** How many connections the relay has accepted. */
    public int connections() {
        return connections.get();
    }

    public void dropNextReply() {
        armed.set(true);
    }

    /** {@code first} runs while the client still waits for the reply. */
    public void dropNextReplyAndCut(Runnable first) {
        onDrop = () -> {
            first.run();
            cut();
        };
        dropNextReply();
    }

    public void dropNextReplyAndCut() {
        dropNextReplyAndCut(() -> {});
    }

    public boolean hasDropped() {
        return dropped;
    }

    /** Ends every connection, and each new one until it is mended. */
    public void cut() {
        isCut = true;
        CloseHelper.quietCloseAll(clients);
    }

    /**
     * Forwards up to the first bytes that match, in either direction, and then nothing more on any connection, old or new,
     * until it is mended. The connections stay open, as those of a stopped process do.
     */
    public void freezeAt(Pattern bytes) {
        freezesAt = bytes;
    }

    public boolean isFrozen() {
        return !thaw.isDone();
    }

    public void mend() {
        freezesAt = null;
        thaw.complete(null);
        isCut = false;
    }

    @Override
    public void close() throws IOException {
        listener.close();
        cut();
        thaw.complete(null);
    }

    private Void serve(Socket client, int serverPort, Predicate<String> isCommit) throws IOException {
        clients.add(client);
        try (client;
                Socket server = isCut ? null : new Socket(InetAddress.getLoopbackAddress(), serverPort)) {
            if (server != null) {
                AtomicBoolean doomed = new AtomicBoolean();
                inBackground(() -> pump(client, server, text -> {
                    doomed.compareAndSet(false, isCommit.test(text) && armed.getAndSet(false));
                    return true;
                }));
                pump(server, client, text -> !doomed.get() || !drop());
            }
        } finally {
            clients.remove(client);
        }
        return null;
    }

    private boolean drop() {
        onDrop.run();
        dropped = true;
        return true;
    }

    private Void pump(Socket from, Socket to, Predicate<String> passes) throws IOException {
        try (from;
                to) {
            to.setTcpNoDelay(true);
            byte[] bytes = new byte[1 << 16];
            for (int count = from.getInputStream().read(bytes);
                    count > 0 && passes.test(new String(bytes, 0, count, ISO_8859_1));
                    count = from.getInputStream().read(bytes)) {
                awaitThaw();
                int ahead = bytesBeforeFreeze(bytes, count);
                to.getOutputStream().write(bytes, 0, ahead);
                awaitThaw();
                to.getOutputStream().write(bytes, ahead, count - ahead);
            }
        }
        return null;
    }

    /** Freezes if these bytes have the match. */
    private int bytesBeforeFreeze(byte[] bytes, int count) {
        Pattern pattern = freezesAt;
        Matcher match = pattern == null ? null : pattern.matcher(new String(bytes, 0, count, ISO_8859_1));
        if (match == null || !match.find()) {
            return count;
        }
        freezesAt = null;
        freeze();
        return match.start();
    }

    private synchronized void freeze() {
        if (thaw.isDone()) {
            thaw = new CompletableFuture<>();
        }
    }

    private void awaitThaw() {
        thaw.join();
    }

    /** A closed socket ends the task. */
    private static void inBackground(Callable<Void> task) {
        Thread thread = new Thread(new FutureTask<>(task));
        thread.setDaemon(true);
        thread.start();
    }
}
