package io.headrace.ingest.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.core.block.BodyParser;
import io.headrace.core.block.CommitBuilder;
import io.headrace.core.block.IdempotencyKey;
import io.headrace.core.memory.GrowingBuffer;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.format.Content;
import io.headrace.ingest.LoopTools;
import io.headrace.ingest.SourceContext;
import io.headrace.ingest.protocol.Protocol;
import io.headrace.ingest.protocol.ProtocolCall;
import io.headrace.ingest.protocol.Response;
import io.headrace.kit.format.Utf8Input;
import io.headrace.kit.json.Lines;
import io.headrace.kit.record.HeaderMapWriter;
import io.netty.handler.codec.http.HttpRequest;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiFunction;
import org.agrona.concurrent.UnsafeBuffer;
import org.agrona.io.DirectBufferInputStream;
import org.jspecify.annotations.Nullable;

/** Turns one source's complete requests into commits. Safe for any thread. */
final class BodyReader {
    /** Checking a body of this size takes about a millisecond, which is as long as an event loop should be held. */
    private static final int MAX_LIGHT_BYTES = 1 << 20;

    private static final int PIECE_BYTES = 64 << 10;

    private final SourceContext source;
    private final RequestAttributes attributes;
    private final Map<String, String> defaults;

    private final BiFunction<HttpRequest, String, @Nullable Protocol> router;

    /** A body's records, and how to answer if not in the usual way. */
    record Read(CommitBuilder commit, Protocol.@Nullable Reply reply) {}

    /** {@code defaults} are reading options, and {@code router} finds a request's protocol by its path. */
    BodyReader(
            SourceContext source,
            boolean trustHeaders,
            Map<String, String> defaults,
            BiFunction<HttpRequest, String, @Nullable Protocol> router) {
        this.router = router;
        this.source = source;
        this.defaults = defaults;
        this.attributes = new RequestAttributes(
                trustHeaders, source.obeyedAttributes(), source.limits().attributeBytes());
    }

    @Nullable
    Protocol protocolOf(HttpRequest head) {
        return router.apply(head, IngestRequest.pathOf(head));
    }

    IngestRequest parse(HttpRequest head, @Nullable Protocol protocol) {
        return IngestRequest.parse(head, protocol, source.limits(), source.tokens(), defaults);
    }

    /** Whether the body is small plain UTF-8, which {@link #readLight} can take on an event loop. */
    static boolean isLight(IngestRequest request, UnsafeBuffer body, int start, int end) {
        Protocol protocol = request.protocol();
        return (protocol == null ? request.isPlain() : protocol.isQuick())
                && end - start <= MAX_LIGHT_BYTES
                && !needsDecoding(request, body, start, end);
    }

    /** Fills the commit, or throws a {@link HeadraceException} and leaves it empty. */
    Protocol.@Nullable Reply readLight(
            IngestRequest request,
            String remoteHost,
            UnsafeBuffer body,
            int start,
            int end,
            LoopTools tools,
            CommitBuilder commit) {
        return read(request, remoteHost, body, start, end, tools.reader(), tools.headers(), commit);
    }

    /** Reads any body, on a worker, and closes it. */
    Read readHeavy(IngestRequest request, String remoteHost, GrowingBuffer body) {
        try (body;
                GrowingBuffer decoded = new GrowingBuffer(source.pool())) {
            if (request.protocol() != null) {
                request.protocol().checkBody(request.head(), body.bytes(), 0, body.length());
            }
            GrowingBuffer plain = body;
            if (needsDecoding(request, body.bytes(), 0, body.length())) {
                decode(request, body, decoded);
                body.close();
                plain = decoded;
            }
            CommitBuilder commit = new CommitBuilder(source.pool());
            BodyParser reader = new BodyParser(source.limits().nesting());
            return new Read(
                    commit,
                    read(request, remoteHost, plain.bytes(), 0, plain.length(), reader, new HeaderMapWriter(), commit));
        }
    }

    private Protocol.@Nullable Reply read(
            IngestRequest request,
            String remoteHost,
            UnsafeBuffer body,
            int start,
            int end,
            BodyParser reader,
            HeaderMapWriter headers,
            CommitBuilder commit) {
        try {
            attributes.write(request, remoteHost, headers);
            Protocol protocol = request.protocol();
            if (protocol != null) {
                StringBuilder warnings = new StringBuilder();
                Protocol.Reply reply = protocol.read(new ProtocolCall(
                        request.head(),
                        request.grant(),
                        source,
                        headers.map().toMap(),
                        body,
                        start,
                        end,
                        commit,
                        shared -> {
                            shared.forEach(headers.clear()::put);
                            warnings.append(addRecords(request, body, start, end, reader, headers, commit));
                        }));
                return reply == null && !warnings.isEmpty() ? replyWith(warnings.toString()) : reply;
            }
            String warnings = addRecords(request, body, start, end, reader, headers, commit);
            if (request.idempotencyKey() != null) {
                commit.key(IdempotencyKey.of(request.stream(), request.idempotencyKey(), body, start, end));
            }
            return warnings.isEmpty() ? null : replyWith(warnings);
        } catch (Throwable e) {
            commit.clear();
            throw e;
        }
    }

    private Protocol.Reply replyWith(String warnings) {
        return Protocol.Reply.of(stored -> Response.json(
                200,
                "count",
                stored.count(),
                "first",
                stored.firstSeq(),
                "last",
                stored.firstSeq() + stored.count() - 1,
                "journal",
                source.journalId(),
                "warning",
                warnings));
    }

    /** Returns the warnings about what was guessed, or nothing. */
    private String addRecords(
            IngestRequest request,
            UnsafeBuffer body,
            int start,
            int end,
            BodyParser reader,
            HeaderMapWriter headers,
            CommitBuilder commit) {
        if (request.isPlain()) {
            commit.beginBatch(request.stream(), source.id(), headers);
            reader.readBody(request.format(), body, start, end, commit);
        } else if (end > start) {
            return DecodedBody.read(
                    request, Content.of(body, start, end), headers.map().toMap(), source, commit);
        }
        return "";
    }

    private static boolean needsDecoding(IngestRequest request, UnsafeBuffer body, int start, int end) {
        return end > start
                && (compression(request, body, start, end) != ContentEncoding.NONE
                        || !request.charset().equals(UTF_8)
                        || (request.isUnicode()
                                && end - start >= 2
                                && Utf8Input.isUtf16Mark(body.getByte(start), body.getByte(start + 1))));
    }

    /** A compressed file posted without its Content-Encoding is known by its opening bytes. */
    private static ContentEncoding compression(IngestRequest request, UnsafeBuffer body, int start, int end) {
        if (request.compression() != ContentEncoding.NONE
                || request.isOpaque()
                || end - start < 2
                || !request.charset().equals(UTF_8)) {
            return request.compression();
        }
        return request.reading().get("schema") != null
                ? ContentEncoding.NONE // A bare Avro message may open with any bytes.
                : ContentEncoding.recognize(body.getByte(start), body.getByte(start + 1));
    }

    /** Decompresses and converts to UTF-8, counting what comes out so that a bomb stops at the limit. */
    private void decode(IngestRequest request, GrowingBuffer body, GrowingBuffer decoded) {
        int limit = source.limits().maxRequestBytes();
        byte[] piece = new byte[PIECE_BYTES];
        UnsafeBuffer pieceView = new UnsafeBuffer(piece);
        ContentEncoding compression = compression(request, body.bytes(), 0, body.length());
        try (InputStream inflated = compression.open(new DirectBufferInputStream(body.bytes(), 0, body.length()))) {
            InputStream in = request.isUnicode() ? Utf8Input.of(inflated, request.charset()) : inflated;
            for (int read = in.read(piece); read >= 0; read = in.read(piece)) {
                if (read > limit - decoded.length()) {
                    throw IngestRequest.tooLarge(source.limits(), lineReached(decoded));
                }
                decoded.append(pieceView, 0, read, limit);
            }
        } catch (IOException e) {
            throw new HeadraceException(
                    ErrorCode.BAD_COMPRESSION,
                    "Line %d: the body is not sound %s data (%s). Send it whole, and check its Content-Encoding."
                            .formatted(
                                    lineReached(decoded),
                                    compression.name().toLowerCase(Locale.ROOT),
                                    e instanceof EOFException ? "it ends early" : e.getMessage()),
                    lineReached(decoded));
        }
    }

    /** The line that the bytes so far end in. */
    static long lineReached(GrowingBuffer bytes) {
        return 1L + Lines.count(bytes.bytes(), 0, bytes.length());
    }
}
