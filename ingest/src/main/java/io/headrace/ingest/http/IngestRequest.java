package io.headrace.ingest.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Limits;
import io.headrace.engine.Names;
import io.headrace.engine.config.Secret;
import io.headrace.ingest.access.Grant;
import io.headrace.ingest.access.Token;
import io.headrace.ingest.access.Tokens;
import io.headrace.ingest.protocol.Parameters;
import io.headrace.ingest.protocol.Protocol;
import io.headrace.ingest.protocol.Router;
import io.headrace.kit.format.Envelope;
import io.headrace.kit.format.Format;
import io.headrace.kit.format.ReadOptions;
import io.headrace.kit.format.SchemaFormat;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.QueryStringDecoder;
import io.netty.util.AsciiString;
import java.nio.charset.Charset;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a request's head asks for, checked before its body is read.
 *
 * @param token the secret that it was let in by, if it needed one
 * @param protocol null for Headrace's own
 * @param declaredLength the Content-Length, or -1 for a chunked body
 */
record IngestRequest(
        HttpRequest head,
        String path,
        String query,
        String stream,
        Format format,
        ReadOptions reading,
        Charset charset,
        ContentEncoding compression,
        @Nullable String idempotencyKey,
        long declaredLength,
        @Nullable Secret token,
        Grant grant,
        @Nullable Protocol protocol) {
    /** Netty drops the parameters past this number in silence. The length of the request line bounds them instead. */
    private static final int MAX_PARAMETERS = Integer.MAX_VALUE;

    private static final String ROUTE = Router.NATIVE_ROUTE;
    private static final AsciiString IDEMPOTENCY_KEY = AsciiString.cached("idempotency-key");

    /** Throws a {@link HeadraceException} for a request that no body could make good. {@code defaults} are the source's reading options. */
    static IngestRequest parse(
            HttpRequest head, @Nullable Protocol protocol, Limits limits, Tokens tokens, Map<String, String> defaults) {
        Secret token = tokens.areRequired() && (protocol == null || !protocol.needsNoToken())
                ? Secret.parse(tokens.presentedBySender(head))
                : null;
        Grant grant =
                token == null ? Grant.EVERYTHING : tokens.grant(token.reveal()).require(Token.Right.WRITE);
        QueryStringDecoder uri = new QueryStringDecoder(originForm(head.uri()), UTF_8, true, MAX_PARAMETERS, true);
        if (protocol != null) {
            protocol.checkHead(head);
        }
        String stream =
                protocol == null ? stream(head, uri.rawPath()) : Objects.requireNonNullElse(protocol.stream(), "");
        if (!stream.isEmpty()) {
            grant.requireStream(stream);
        }
        long length = HttpUtil.getContentLength(head, -1L);
        if (length > limits.maxRequestBytes()) {
            throw tooLarge(limits, 0);
        }
        HttpHeaders headers = head.headers();
        String key = protocol == null ? headers.get(IDEMPOTENCY_KEY) : null;
        if (key != null && key.isBlank()) {
            throw new HeadraceException(
                    ErrorCode.IDEMPOTENCY_KEY_INVALID,
                    "The Idempotency-Key header is empty. Give it a value, or leave it out.");
        }
        String contentType = Objects.requireNonNullElse(headers.get(HttpHeaderNames.CONTENT_TYPE), "");
        // Another product's parameters are its own, whatever they are called.
        QueryStringDecoder options = protocol == null ? uri : new QueryStringDecoder("/");
        Format fixed = protocol == null
                ? null
                : protocol.reading().isRecords() ? protocol.reading().format() : Format.JSON;
        Format format = fixed != null ? fixed : format(options, contentType);
        return new IngestRequest(
                head,
                uri.rawPath(),
                uri.rawQuery(),
                stream,
                format,
                format.isBuiltIn() ? changesOnly(options, defaults) : reading(options, contentType, headers, defaults),
                format == Format.TEXT
                        ? charsetOfText(options, contentType)
                        : UTF_8, // JSON is UTF-8 whatever its label says.
                ContentEncoding.named(headers.get(HttpHeaderNames.CONTENT_ENCODING)),
                key,
                length,
                token,
                grant,
                protocol);
    }

    static String pathOf(HttpRequest head) {
        String target = originForm(head.uri());
        return target.contains("?") ? target.substring(0, target.indexOf('?')) : target;
    }

    /** Whether its protocol reads the body itself, so that nothing may be guessed from its first bytes. */
    boolean isOpaque() {
        return protocol != null && !protocol.reading().isRecords();
    }

    /** Whether the body is text that is converted to UTF-8 before it is read. */
    boolean isUnicode() {
        return format.isBuiltIn() && !isOpaque();
    }

    /** Whether its records are stored as they came. */
    boolean isPlain() {
        return format.isBuiltIn() && !reading.changes().isOn();
    }

    static HeadraceException tooLarge(Limits limits, long line) {
        return new HeadraceException(
                ErrorCode.REQUEST_TOO_LARGE,
                "The body is over limits.requestBytes (" + limits.requestBytes() + ") once decompressed."
                        + " Send smaller requests, as 'headrace send' does, or raise the limit.",
                line);
    }

    /** Drops the scheme and host that a request meant for a proxy carries. */
    private static String originForm(String target) {
        return target.startsWith("/") ? target : target.replaceFirst("^(?i)https?://[^/]*", "");
    }

    private static String stream(HttpRequest head, String path) {
        if (!path.startsWith(ROUTE)) {
            throw new HeadraceException(
                    ErrorCode.NOT_FOUND,
                    Names.quote(path)
                            + " is not a route here. POST to /v1/records/{stream}; reading and probes are on the admin listener.");
        }
        if (!head.method().equals(HttpMethod.POST) && !head.method().equals(HttpMethod.PUT)) {
            throw new HeadraceException(
                    ErrorCode.METHOD_NOT_ALLOWED,
                    "This listener only writes. Use POST, or read from the admin listener.");
        }
        String stream = path.substring(ROUTE.length());
        try {
            stream = QueryStringDecoder.decodeComponent(stream);
        } catch (IllegalArgumentException badEscape) {
            return Names.requireStream(stream); // Its percent sign fails the rule, which is the better message.
        }
        return Names.requireWritableStream(stream);
    }

    private static Format format(QueryStringDecoder uri, String contentType) {
        if (!uri.rawQuery().isEmpty()) {
            List<String> named = Parameters.of(uri).get("format");
            if (named != null) {
                return Format.parse(Parameters.single("format", named));
            }
        }
        int semicolon = contentType.indexOf(';');
        String type = (semicolon < 0 ? contentType : contentType.substring(0, semicolon))
                .strip()
                .toLowerCase(Locale.ROOT);
        return type.isEmpty()
                ? Format.JSON
                : Format.ofMediaType(type)
                        .orElseThrow(
                                () -> new HeadraceException(
                                        ErrorCode.UNKNOWN_FORMAT,
                                        "Content-Type " + Names.quote(type) + " is not a known format."
                                                + " Use one such as application/json, text/plain or text/csv, or add ?format=."));
    }

    /** A webhook's own parameters may be named like options, so these count only beside one that asks for changes. */
    private static ReadOptions changesOnly(QueryStringDecoder uri, Map<String, String> defaults) {
        if (defaults.isEmpty()
                && (uri.rawQuery().isEmpty()
                        || Parameters.of(uri).keySet().stream()
                                .noneMatch(name -> name.equals("envelope") || name.startsWith("changeHeaders")))) {
            return ReadOptions.DEFAULTS;
        }
        return reading(uri, "", EmptyHttpHeaders.INSTANCE, defaults).with("charset", UTF_8);
    }

    private static ReadOptions reading(
            QueryStringDecoder uri, String contentType, HttpHeaders headers, Map<String, String> defaults) {
        Map<String, String> values = new HashMap<>(defaults);
        if (HttpUtil.getCharsetAsSequence(contentType) != null) {
            values.put("charset", charset(contentType).name());
        }
        Optional.ofNullable(headers.get(SchemaFormat.AVRO_SCHEMA)).ifPresent(schema -> values.put("schema", schema));
        Parameters.of(uri).forEach((name, given) -> values.put(name, option(name, given)));
        try {
            Optional.ofNullable(values.get("envelope")).ifPresent(Envelope::parse);
        } catch (IllegalArgumentException e) {
            throw new HeadraceException(ErrorCode.UNKNOWN_FORMAT, "envelope: " + e.getMessage());
        }
        return ReadOptions.of(values);
    }

    /** A parameter that is no option is the sender's own. It is not read here, and stays whole in queryString. */
    private static String option(String name, List<String> given) {
        boolean takesOne =
                (ReadOptions.names().contains(name) && !name.equals("keys")) || name.startsWith("changeHeaders.");
        return takesOne ? Parameters.single(name, given) : String.join(",", given);
    }

    private static Charset charsetOfText(QueryStringDecoder uri, String contentType) {
        List<String> given = Parameters.of(uri).get("charset");
        return charset(given == null ? contentType : "text/plain; charset=" + option("charset", given));
    }

    private static Charset charset(String contentType) {
        CharSequence declared = HttpUtil.getCharsetAsSequence(contentType);
        if (declared == null) {
            return UTF_8;
        }
        String name =
                declared.toString().replace("\"", "").replaceFirst(";.*", "").strip();
        try {
            return Charset.forName(name);
        } catch (IllegalArgumentException e) {
            throw new HeadraceException(
                    ErrorCode.UNKNOWN_FORMAT, "Charset " + Names.quote(name) + " is not known. Send UTF-8.");
        }
    }
}
