package io.headrace.plugins.jdbc.mysql;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.util.Objects.requireNonNullElse;

import com.github.shyiko.mysql.binlog.BinaryLogClient;
import com.github.shyiko.mysql.binlog.event.Event;
import com.github.shyiko.mysql.binlog.event.EventHeaderV4;
import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.deserialization.EventDeserializer;
import com.github.shyiko.mysql.binlog.network.SSLMode;
import com.github.shyiko.mysql.binlog.network.ServerException;
import io.headrace.engine.config.Secret;
import io.headrace.kit.Threads;
import io.headrace.kit.remote.Remote;
import io.headrace.plugins.jdbc.Database;
import io.headrace.plugins.jdbc.Url;
import java.io.EOFException;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Locale;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * The binary log's events as bytes, read ahead on a thread of its own. The client library skips an event that it cannot
 * decode, so it is given none to decode, and any failure ends the feed.
 */
final class BinlogFeed implements AutoCloseable {
    static final Pattern ADDRESS =
            Pattern.compile("jdbc:\\w+://(?:\\[([^]]+)]|([^/:,?()]+))(?::(\\d{1,5}))?(?:[/?].*)?");
    static final int HEADER_BYTES = 19;
    private static final int LENGTH_OFFSET = 9;
    private static final int AHEAD_BYTES = 2 << 20;
    private static final int HEARTBEAT_MILLIS = 5000;

    /** A connection that has missed this many heartbeats is dead. */
    private static final int MISSED_HEARTBEATS = 12;

    /** Has MariaDB send its own GTID events. */
    private static final int KNOWS_GTIDS = 4;

    /** The JDK holds loggers weakly, and would forget the level that is set on this one. */
    private static final java.util.logging.Logger LIBRARY_LOG = java.util.logging.Logger.getLogger("com.github.shyiko");

    private final Queue<byte[]> events = new ConcurrentLinkedQueue<>();
    private final Semaphore room = new Semaphore(AHEAD_BYTES);
    private final Socket socket = new Socket();
    private final Thread thread;
    private volatile @Nullable Exception failure;

    /** Starts after these transactions or, if {@code afterGtids} is empty, at this place. */
    BinlogFeed(MySqlType.Config config, BinlogPosition from, String afterGtids) {
        LIBRARY_LOG.setLevel(java.util.logging.Level.SEVERE);
        BinaryLogClient client = client(config.database());
        client.setServerId(
                config.serverId() != null
                        ? config.serverId()
                        : ThreadLocalRandom.current().nextInt(1 << 24, Integer.MAX_VALUE));
        if (afterGtids.isEmpty()) {
            client.setBinlogFilename(from.file());
            client.setBinlogPosition(from.offset());
        } else {
            client.setGtidSet(afterGtids);
        }
        client.setKeepAlive(false);
        client.setConnectTimeout(Remote.TIMEOUT.toMillis());
        client.setHeartbeatInterval(HEARTBEAT_MILLIS);
        client.setMariaDbSlaveCapability(KNOWS_GTIDS);
        client.setSocketFactory(() -> {
            socket.setSoTimeout(MISSED_HEARTBEATS * HEARTBEAT_MILLIS);
            return socket;
        });
        client.setEventDeserializer(new Undecoded());
        client.registerLifecycleListener(new BinaryLogClient.AbstractLifecycleListener() {
            @Override
            public void onCommunicationFailure(BinaryLogClient unused, Exception e) {
                fail(e);
            }

            @Override
            public void onEventDeserializationFailure(BinaryLogClient unused, Exception e) {
                fail(e);
            }
        });
        thread = Threads.daemon("binlog", () -> {
            try {
                client.connect();
                fail(new EOFException("The server closed the connection."));
            } catch (IOException | RuntimeException e) {
                fail(e);
            }
        });
        thread.start();
    }

    /** The next event with its header, or null if none has come. */
    byte @Nullable [] poll() throws SQLException {
        Exception known = failure;
        byte[] event = events.poll();
        if (event == null && known != null) {
            throw new SQLException(
                    "reading the binary log: " + requireNonNullElse(known.getMessage(), "the connection was lost."),
                    "",
                    known instanceof ServerException refusal ? refusal.getErrorCode() : 0,
                    known);
        }
        room.release(event == null ? 0 : cost(event));
        return event;
    }

    @Override
    public void close() {
        fail(new EOFException());
        thread.interrupt();
    }

    private void fail(Exception cause) {
        failure = failure == null ? cause : failure;
        CloseHelper.quietClose(socket);
    }

    private static int cost(byte[] event) {
        return Math.min(event.length, AHEAD_BYTES);
    }

    private static BinaryLogClient client(Database database) {
        Url url = database.url();
        Secret password = database.password();
        MatchResult address =
                ADDRESS.matcher(url.reveal()).results().findFirst().orElseThrow();
        BinaryLogClient client = new BinaryLogClient(
                requireNonNullElse(address.group(1), address.group(2)),
                Integer.parseInt(requireNonNullElse(address.group(3), "3306")),
                url.parameter("user").orElse(requireNonNullElse(database.user(), System.getProperty("user.name"))),
                url.parameter("password").orElse(password == null ? "" : password.reveal()));
        String sslMode = url.parameter("sslMode").orElse("");
        client.setSSLMode(
                switch (sslMode.toLowerCase(Locale.ROOT).replace('_', '-')) {
                    case "disable", "disabled" -> SSLMode.DISABLED;
                    case "trust", "required" -> SSLMode.REQUIRED;
                    case "verify-ca" -> SSLMode.VERIFY_CA;
                    case "verify-full", "verify-identity" -> SSLMode.VERIFY_IDENTITY;
                    default -> SSLMode.PREFERRED;
                });
        return client;
    }

    private final class Undecoded extends EventDeserializer {
        @Override
        public Event nextEvent(com.github.shyiko.mysql.binlog.io.ByteArrayInputStream in) throws IOException {
            byte[] header = in.read(HEADER_BYTES);
            byte[] event = Arrays.copyOf(
                    header, ByteBuffer.wrap(header).order(LITTLE_ENDIAN).getInt(LENGTH_OFFSET));
            in.fill(event, HEADER_BYTES, event.length - HEADER_BYTES);
            try {
                room.acquire(cost(event));
            } catch (InterruptedException closed) {
                Thread.currentThread().interrupt();
            }
            if (failure != null) {
                throw new EOFException();
            }
            events.add(event);
            EventHeaderV4 unknown = new EventHeaderV4();
            unknown.setEventType(EventType.UNKNOWN);
            return new Event(unknown, null);
        }
    }
}
