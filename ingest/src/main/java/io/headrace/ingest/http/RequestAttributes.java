package io.headrace.ingest.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.config.ByteSize;
import io.headrace.engine.config.Secret;
import io.headrace.engine.value.Utf8;
import io.headrace.ingest.protocol.Parameters;
import io.headrace.kit.record.HeaderMapWriter;
import io.headrace.kit.record.SentHeaders;
import io.netty.handler.codec.http.HttpHeaders;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentHashMap;
import org.agrona.concurrent.UnsafeBuffer;

/** Turns a request's head into the attributes that its records share. */
final class RequestAttributes {
    /** Senders use a few names over and over. The cap stops one that makes names up from filling the heap. */
    private static final int MAX_REMEMBERED_NAMES = 1024;

    private static final int MAX_REMEMBERED_NAME_LENGTH = 128;
    private static final String DROPPED = "";

    private final Map<CharSequence, String> attributeNames = new ConcurrentHashMap<>();
    private final boolean trustHeaders;
    private final Set<String> obeyed;
    private final ByteSize limit;

    RequestAttributes(boolean trustHeaders, Set<String> obeyed, ByteSize limit) {
        this.obeyed = obeyed;
        this.trustHeaders = trustHeaders;
        this.limit = limit;
    }

    HeaderMapWriter write(IngestRequest request, String remoteHost, HeaderMapWriter out) {
        out.clear()
                .put("method", request.head().method().name())
                .put("path", request.path())
                .put(
                        "queryString",
                        request.query().isEmpty()
                                ? ""
                                : withoutToken(request, text(withoutCredentials(request.query()))))
                .put("remoteHost", remoteHost);
        HttpHeaders headers = request.head().headers();
        Map<String, CharSequence> joined = new LinkedHashMap<>();
        for (var each = headers.iteratorCharSequence(); each.hasNext(); ) {
            Map.Entry<CharSequence, CharSequence> header = each.next();
            String name = attributeName(header.getKey());
            // A reload may add to the obeyed, so that answer is not remembered.
            if (!name.equals(DROPPED) && (trustHeaders || !obeyed.contains(name))) {
                joined.merge(name, withoutToken(request, text(header.getValue())), RequestAttributes::join);
            }
        }
        joined.forEach(out::put);
        if (out.length() > limit.bytes()) {
            throw tooLarge(limit);
        }
        return out;
    }

    static HeadraceException tooLarge(ByteSize limit) {
        return new HeadraceException(
                ErrorCode.ATTRIBUTES_TOO_LARGE,
                "The request's headers are over limits.attributeBytes (" + limit
                        + "). Send fewer, or raise the limit.");
    }

    @SuppressWarnings("CollectionUndefinedEquality") // Netty gives AsciiStrings, and a miss only costs time.
    private String attributeName(CharSequence header) {
        String name = attributeNames.get(header);
        if (name == null) {
            name = decide(header.toString().toLowerCase(Locale.ROOT));
            if (attributeNames.size() < MAX_REMEMBERED_NAMES && header.length() <= MAX_REMEMBERED_NAME_LENGTH) {
                attributeNames.put(header, name);
            }
        }
        return name;
    }

    private String decide(String name) {
        return SentHeaders.isNeverKept(name) || (SentHeaders.isActedOn(name) && !trustHeaders) ? DROPPED : name;
    }

    /** Blanks the values of parameters that are named like credentials. */
    private static String withoutCredentials(String query) {
        StringJoiner kept = new StringJoiner("&");
        for (String parameter : query.split("&", -1)) {
            String name = parameter.substring(0, Math.max(0, parameter.indexOf('=')));
            kept.add(
                    SentHeaders.isCredential(name)
                                    || (name.contains("%") && SentHeaders.isCredential(Parameters.unescaped(name)))
                                    || name.equals("sdcApplicationId")
                            ? name + "="
                            : parameter);
        }
        return kept.toString();
    }

    /** Some senders repeat their token under a name of their own, or in a URL. */
    private static CharSequence withoutToken(IngestRequest request, CharSequence value) {
        Secret token = request.token();
        return token == null || value.length() < token.reveal().length()
                ? value
                : value.toString().replace(token.reveal(), "");
    }

    private static CharSequence join(CharSequence first, CharSequence next) {
        return (first instanceof StringBuilder started ? started : new StringBuilder(first))
                .append(", ")
                .append(next);
    }

    /** Netty reads a head as Latin-1, but most senders write UTF-8. Bytes that are valid UTF-8 are read as that. */
    private static CharSequence text(CharSequence latin1) {
        if (HeaderMapWriter.isAscii(latin1)) {
            return latin1;
        }
        byte[] bytes = latin1.toString().getBytes(ISO_8859_1);
        return Utf8.isValid(new UnsafeBuffer(bytes), 0, bytes.length) ? new String(bytes, UTF_8) : latin1;
    }
}
