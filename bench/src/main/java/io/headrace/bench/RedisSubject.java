package io.headrace.bench;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.headrace.kit.IoErrors;
import io.headrace.kit.config.Address;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** A Redis server, used as a stream with one field per entry. */
public final class RedisSubject extends Subject {
    private static final String PAGE = "1000";

    private final Socket socket;
    private final LineInput in;

    public RedisSubject(String name, Address address) throws IOException {
        super(name, address);
        try {
            this.socket = new Socket(InetAddress.getAllByName(address.host())[0], address.port());
        } catch (IOException e) {
            throw new IOException(
                    "Cannot connect to Redis at " + address + ": " + IoErrors.describe(e) + ". Check --redis.", e);
        }
        this.in = new LineInput(socket.getInputStream());
    }

    /** Refuses a server that does not sync before it answers, as Headrace does. */
    public RedisSubject requireSync() throws IOException {
        if (!call("CONFIG GET appendfsync").contains("always") || !isLogging()) {
            close();
            throw new IOException("Redis at " + address
                    + " does not sync each write. Start it with --appendonly yes --appendfsync always.");
        }
        return this;
    }

    @Override
    public Dialogue dialogue(String stream, Workload work, int connection) {
        return WireProtocol.REDIS.dialogue(stream, work, connection);
    }

    /** Each run's stream is deleted after it, so this reads it whole. */
    @Override
    public void readBack(String stream, LossCheck check) throws IOException {
        String from = "-";
        for (int entries = range(stream, from); entries > 0; entries = range(stream, from)) {
            for (int left = entries; left > 0; left--) {
                skip(3); // To the id, past the entry's count and the id's length.
                from = left == 1 ? "(" + in.text() : from;
                skip(5); // To the value, past the fields' count, the name, and both lengths.
                check.accept(in.bytes(), in.start(), in.length());
            }
        }
    }

    @Override
    public void discard(String stream) throws IOException {
        call("DEL " + stream);
        if (isLogging()) {
            call("BGREWRITEAOF");
        }
        while (call("INFO persistence").stream()
                .anyMatch(line -> line.matches("aof_rewrite_(in_progress|scheduled):1"))) {
            LockSupport.parkNanos(MILLISECONDS.toNanos(20));
        }
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }

    private boolean isLogging() throws IOException {
        return call("CONFIG GET appendonly").contains("yes");
    }

    private int range(String stream, String from) throws IOException {
        return Integer.parseInt(
                send("XRANGE " + stream + " " + from + " + COUNT " + PAGE).substring(1));
    }

    /** Runs a command, and returns the lines of its reply. An echo behind it marks their end. */
    private List<String> call(String command) throws IOException {
        List<String> lines = new ArrayList<>();
        for (send(command + "\r\nECHO end-of-reply"); !in.text().equals("end-of-reply"); skip(1)) {
            lines.add(in.text());
        }
        return lines;
    }

    /** Returns the reply's first line. */
    private String send(String command) throws IOException {
        socket.getOutputStream().write((command + "\r\n").getBytes(US_ASCII));
        skip(1);
        if (in.text().startsWith("-")) {
            throw new IOException(
                    "Redis answered " + command.substring(0, command.indexOf(' ')) + " with " + in.text());
        }
        return in.text();
    }

    private void skip(int lines) throws IOException {
        for (int i = 0; i < lines; i++) {
            if (!in.next()) {
                throw new EOFException("Redis closed the connection");
            }
        }
    }
}
