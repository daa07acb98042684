package io.headrace.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.headrace.kit.IoErrors;
import io.headrace.kit.config.Address;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.URLConnection;
import java.util.OptionalLong;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A Headrace server: one of the benchmark's own, or one that is already running. */
public class HeadraceSubject extends Subject {
    private static final Pattern ALLOCATED = Pattern.compile("(?m)^headrace_jvm_allocated_bytes_total (\\d+)");
    private static final Pattern DURABLE_SEQ = Pattern.compile("(?m)^headrace_journal_durable_seq (\\d+)");

    private final WireProtocol wire;
    private final Address admin;
    private final @Nullable ChildServer child;
    private long markedSeq;

    /** A server of the benchmark's own, which {@link #close} stops. */
    public HeadraceSubject(String name, WireProtocol wire, ChildServer child) {
        this(name, wire, child.listener(wire == WireProtocol.TCP ? "tcp" : "http"), child.listener("admin"), child);
    }

    HeadraceSubject(String name, WireProtocol wire, Address address, Address admin, @Nullable ChildServer child) {
        super(name, address);
        this.wire = wire;
        this.admin = admin;
        this.child = child;
    }

    @Override
    public Dialogue dialogue(String stream, Workload work, int connection) {
        return wire.dialogue(stream, work, connection);
    }

    @Override
    public void mark(String stream) throws IOException {
        markedSeq = metric(DURABLE_SEQ);
    }

    @Override
    public void settle(Run.RunResult run) throws IOException {
        // Under durability: os, readers trail the acknowledgements by a tenth of a second.
        LockSupport.parkNanos(MILLISECONDS.toNanos(250));
    }

    @Override
    public void readBack(String stream, LossCheck check) throws IOException {
        replay(stream, check::accept);
    }

    /** Hands over the stream's values since the mark. Asks in HTTP/1.0, for an answer without chunks, since the JDK's client is slower at joining them than the server is at replay. */
    public void replay(String stream, ValueSink values) throws IOException {
        try (Socket socket = new Socket(InetAddress.getAllByName(admin.host())[0], admin.port())) {
            socket.getOutputStream()
                    .write("GET /v1/records/%s?values=true&after=%d HTTP/1.0\r\nHost: %s\r\n\r\n"
                            .formatted(stream, markedSeq, admin)
                            .getBytes(UTF_8));
            LineInput lines = new LineInput(socket.getInputStream());
            if (!lines.next() || !lines.text().contains(" 200 ")) {
                throw new IOException("The admin listener at " + admin + " refused a replay: " + lines.text());
            }
            for (boolean inBody = false; lines.next(); inBody |= lines.length() == 0) {
                if (inBody) {
                    values.accept(lines.bytes(), lines.start(), lines.length());
                }
            }
        }
    }

    @Override
    public void discard(String stream) throws IOException {
        if (child != null) {
            child.dropClosedSegments();
        }
    }

    @Override
    public OptionalLong allocatedBytes() throws IOException {
        return OptionalLong.of(metric(ALLOCATED));
    }

    @Override
    public void close() {
        if (child != null) {
            child.close();
        }
    }

    /** The flow of a server that was started with {@link FlowTrial#CONFIG}. */
    public FlowTrial flow() throws IOException {
        return new FlowTrial(this, requireNonNull(child).folder());
    }

    /** Reads an admin path's answer, and drops it. */
    public void fetch(String path) {
        try (InputStream in = get(path)) {
            in.transferTo(OutputStream.nullOutputStream());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public void post(String path) throws IOException {
        URLConnection connection = URI.create("http://" + admin + path).toURL().openConnection();
        connection.setDoOutput(true);
        connection.getOutputStream().close();
        connection.getInputStream().close();
    }

    public long metric(Pattern line) throws IOException {
        try (InputStream in = get("/metrics")) {
            Matcher found = line.matcher(new String(in.readAllBytes(), UTF_8));
            if (!found.find()) {
                throw new IOException(admin + " is not a Headrace admin listener. Check --admin.");
            }
            return Long.parseLong(found.group(1));
        }
    }

    private InputStream get(String path) throws IOException {
        try {
            return URI.create("http://" + admin + path).toURL().openStream();
        } catch (IOException e) {
            throw new IOException(
                    "Cannot read from the admin listener at " + admin + ": " + IoErrors.describe(e)
                            + ". Check --admin.",
                    e);
        }
    }

    WireProtocol wire() {
        return wire;
    }
}
