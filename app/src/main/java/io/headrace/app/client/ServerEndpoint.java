package io.headrace.app.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.Names;
import io.headrace.engine.io.Documents;
import io.headrace.kit.Io;
import io.headrace.kit.config.Address;
import io.headrace.server.Version;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Map;
import javax.net.ssl.SSLException;

/** A server's listener, as a user names it: a URL, {@code host:port} or a port. */
public record ServerEndpoint(String base, Credentials credentials) {
    private static final int CONNECT_MILLIS = 5_000;

    /** An answer waits for a sync, and a struggling disk can take this long. */
    private static final int ANSWER_MILLIS = 60_000;

    /** What a server answered. */
    public record ServerAnswer(int status, String body) {
        /** The body as a JSON object, or an empty one if it is something else, such as a proxy's page. */
        public Map<String, Object> document() {
            try {
                return Documents.read(body);
            } catch (IOException notJson) {
                return Map.of();
            }
        }

        /** The problem that the answer reports. */
        public String problem() {
            Map<String, Object> problem = document();
            if (status == 401) {
                return "it needs a valid token. Put one in HEADRACE_TOKEN, or name its file with --token-file. (UNAUTHORIZED)";
            }
            if (body.startsWith("error TLS_HANDSHAKE")) {
                return "it speaks TLS. Begin its address with https://.";
            }
            return problem.containsKey("detail")
                    ? problem.get("detail") + " (" + problem.get("code") + ")"
                    : "HTTP " + status + " " + Names.quote(body.strip())
                            + ", which is not how Headrace answers. Check the address.";
        }
    }

    /** TLS failed over a certificate, so trying again would not help. */
    public static final class Distrust extends IOException {
        Distrust(ServerEndpoint server, SSLException cause) {
            super(
                    "TLS with %s failed: %s. Name the authority that signed its certificate with --cacert, use a host name that the certificate has, and give --cert if it asks for one."
                            .formatted(
                                    server,
                                    String.valueOf(cause.getMessage())
                                            .replaceFirst("(?s)PKIX.*", "its certificate is not trusted")),
                    cause);
        }
    }

    /** A listener on this machine. */
    public static ServerEndpoint local(Address address, boolean tls) {
        String host = address.host().matches("0\\.0\\.0\\.0|[0:]+") ? "127.0.0.1" : address.host();
        return new ServerEndpoint((tls ? "https://" : "http://") + new Address(host, address.port()), Credentials.NONE);
    }

    public static ServerEndpoint parse(String text) {
        if (text.matches("(?s)[^?]*@.*") || text.contains("?")) {
            throw new IllegalArgumentException(
                    "a server's URL takes no user, password or query. Give a token in HEADRACE_TOKEN.");
        }
        if (!text.contains("://")) {
            return new ServerEndpoint("http://" + Address.parse(text), Credentials.NONE);
        }
        String base = text.replaceFirst("(/v1/records)?/*$", "");
        if (base.contains("/v1/records/")) {
            throw new IllegalArgumentException(
                    Names.quote(text) + " names a stream. End the URL before /v1, and use --stream.");
        }
        try {
            URI uri = new URI(base);
            if (uri.getScheme() != null
                    && uri.getScheme().matches("(?i)https?")
                    && uri.getAuthority() != null
                    && uri.getPort() <= 65_535) {
                return new ServerEndpoint(base, Credentials.NONE);
            }
        } catch (URISyntaxException e) {
            throw notUrl(text);
        }
        throw notUrl(text);
    }

    public ServerEndpoint with(Credentials others) {
        return new ServerEndpoint(base, others);
    }

    public ServerAnswer get(String path) throws IOException {
        return exchange(path, ServerEndpoint::answer);
    }

    /** Copies a streamed answer to {@code out} if it is a success. Otherwise its body is in what this returns. */
    public ServerAnswer copy(String path, OutputStream out) throws IOException {
        return exchange(path, connection -> {
            connection.setReadTimeout(0); // A long stretch of the journal may hold nothing to send.
            if (connection.getResponseCode() != 200) {
                return answer(connection);
            }
            try (InputStream in = connection.getInputStream()) {
                in.transferTo(out);
            }
            return new ServerAnswer(200, "");
        });
    }

    /** Asks for something to be done, and waits however long that takes. */
    public ServerAnswer command(String path) throws IOException {
        return exchange(path, connection -> {
            connection.setReadTimeout(0);
            return send(connection, new byte[0], 0, 0);
        });
    }

    public ServerAnswer post(String path, Map<String, String> headers, byte[] body, int offset, int length)
            throws IOException {
        return exchange(path, connection -> {
            headers.forEach(connection::setRequestProperty);
            return send(connection, body, offset, length);
        });
    }

    @Override
    public String toString() {
        return base;
    }

    private ServerAnswer exchange(String path, Io.Function<HttpURLConnection, ServerAnswer> exchange)
            throws IOException {
        try {
            return exchange.apply(open(path));
        } catch (SSLException e) {
            boolean isLasting = String.valueOf(e.getMessage())
                    .matches("(?is).*(certificate|PKIX|no name|subject alternative|unrecognized SSL).*");
            throw isLasting ? new Distrust(this, e) : e;
        }
    }

    private static ServerAnswer send(HttpURLConnection connection, byte[] body, int offset, int length)
            throws IOException {
        connection.setDoOutput(true);
        connection.setFixedLengthStreamingMode(length); // Also keeps the JDK from sending it a second time.
        try (OutputStream out = connection.getOutputStream()) {
            out.write(body, offset, length);
        }
        return answer(connection);
    }

    private HttpURLConnection open(String path) throws IOException {
        HttpURLConnection connection =
                (HttpURLConnection) URI.create(base + path).toURL().openConnection();
        connection.setConnectTimeout(CONNECT_MILLIS);
        connection.setReadTimeout(ANSWER_MILLIS);
        connection.setInstanceFollowRedirects(false);
        connection.setRequestProperty("User-Agent", "headrace/" + Version.number());
        connection.setRequestProperty("Accept", "application/json");
        credentials.applyTo(connection);
        return connection;
    }

    private static ServerAnswer answer(HttpURLConnection connection) throws IOException {
        int status = connection.getResponseCode();
        if (status == 401) {
            return new ServerAnswer(status, "");
        } // The JDK drops this answer's body.

        try (InputStream in = status < 400 ? connection.getInputStream() : connection.getErrorStream()) {
            byte[] body = in == null ? new byte[0] : in.readAllBytes();
            if (body.length < connection.getContentLengthLong()) {
                throw new EOFException("the answer was cut off");
            }
            return new ServerAnswer(status, new String(body, UTF_8));
        }
    }

    private static IllegalArgumentException notUrl(String text) {
        return new IllegalArgumentException(
                Names.quote(text) + " is not a server's URL. Write it like http://127.0.0.1:8420.");
    }
}
