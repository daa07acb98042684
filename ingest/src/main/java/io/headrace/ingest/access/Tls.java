package io.headrace.ingest.access;

import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.headrace.core.metrics.Metrics;
import io.headrace.engine.Names;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.ssl.SslContext;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One listener's TLS, which follows its files. New connections get what was last read whole, and open ones keep theirs. */
public final class Tls implements AutoCloseable {
    private static final long CHECK_SECONDS = 1;

    /** Scanners and health checks fail handshakes all day, so the log gets one line this often. */
    private static final long LOG_INTERVAL_NANOS = MINUTES.toNanos(1);

    private static final Logger LOG = LoggerFactory.getLogger(Tls.class);

    private final ScheduledExecutorService watcher =
            Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("headrace-tls", true));
    private final AtomicLong loggedNanos = new AtomicLong(System.nanoTime() - LOG_INTERVAL_NANOS);
    private final String id;
    private final TlsSettings settings;
    private final LongAdder failures;
    private volatile SslContext context;
    private volatile X509Certificate certificate;
    private volatile Consumer<X509Certificate> whenRenewed = unused -> {};

    /** The files' contents when they were last tried, and when they were last looked at. */
    private List<ByteBuffer> tried;

    private List<ByteBuffer> seen;

    public Tls(String id, TlsSettings settings, Metrics metrics) throws IOException {
        this.id = id;
        this.settings = settings;
        this.tried = contents();
        this.seen = tried;
        try {
            this.context = settings.load();
            this.certificate = readCertificate();
        } catch (IllegalArgumentException e) {
            throw new IOException("Listener '" + id + "': " + e.getMessage(), e);
        }
        this.failures = metrics.counter("headrace_tls_failures_total", "TLS handshakes that failed.", "listener", id);
        metrics.gauge(
                "headrace_tls_expiry_time_seconds",
                "When the certificate in use expires, in seconds since 1970.",
                () -> expiry().getEpochSecond(),
                "listener",
                id);
        var unused = watcher.scheduleWithFixedDelay(this::reloadIfChanged, CHECK_SECONDS, CHECK_SECONDS, SECONDS);
    }

    /** Returns the certificate in use, and has an action told of each later one. */
    public X509Certificate follow(Consumer<X509Certificate> action) {
        whenRenewed = action;
        return certificate;
    }

    /** Puts TLS first in a new connection's pipeline. */
    public void secure(SocketChannel channel) {
        TlsHandler handler = new TlsHandler(context.newEngine(channel.alloc()));
        SocketAddress remote = channel.remoteAddress();
        channel.pipeline().addFirst(handler);
        var unused = handler.handshakeFuture().addListener(handshake -> {
            if (!handshake.isSuccess() && handler.hasHeardFromClient()) {
                report(remote, handshake.cause());
            }
        });
    }

    @Override
    public void close() {
        watcher.shutdown();
    }

    private void report(@Nullable SocketAddress remote, Throwable cause) {
        failures.increment();
        long last = loggedNanos.get();
        if (System.nanoTime() - last >= LOG_INTERVAL_NANOS && loggedNanos.compareAndSet(last, System.nanoTime())) {
            // Netty's message for bytes that are not TLS holds those bytes, and they may hold a token.
            String why = cause instanceof SSLHandshakeException
                    ? Names.quote(String.valueOf(cause.getMessage()))
                    : "it did not speak TLS, or hung up";
            LOG.warn(
                    "Listener '{}' failed a TLS handshake with {}: {}. More within a minute are only counted.",
                    id,
                    remote,
                    why);
        }
    }

    /** Files are replaced one after the other, so it waits until they have stood still for a check. */
    private void reloadIfChanged() {
        List<ByteBuffer> now = contents();
        boolean isDue = now.equals(seen) && !now.equals(tried);
        seen = now;
        if (isDue) {
            tried = now;
            try {
                context = settings.load();
                certificate = readCertificate();
                whenRenewed.accept(certificate);
                LOG.info("Listener '{}' has read its TLS files again. The certificate expires at {}.", id, expiry());
            } catch (RuntimeException e) {
                LOG.error("Listener '{}' keeps the TLS files that it read before: {}", id, e.getMessage());
            }
        }
    }

    private X509Certificate readCertificate() {
        X509Certificate own = Pem.certificates(settings.cert()).get(0);
        if (own.getNotAfter().toInstant().isBefore(Instant.now())) {
            LOG.warn(
                    "Listener '{}': {} has expired, so clients will refuse it. Replace it; no restart is needed.",
                    id,
                    settings.cert());
        }
        return own;
    }

    private Instant expiry() {
        return certificate.getNotAfter().toInstant();
    }

    private List<ByteBuffer> contents() {
        List<ByteBuffer> contents = new ArrayList<>();
        for (Path file : settings.files()) {
            try {
                contents.add(ByteBuffer.wrap(Files.readAllBytes(file)));
            } catch (IOException reportedWhenLoaded) {
                contents.add(ByteBuffer.allocate(0));
            }
        }
        return contents;
    }
}
