package io.headrace.plugins.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.Limits;
import io.headrace.engine.Names;
import io.headrace.engine.RecordFault;
import io.headrace.engine.value.TextBuffer;
import io.headrace.kit.format.Records;
import io.headrace.kit.format.Utf8Input;
import io.headrace.kit.json.JsonScanner;
import io.headrace.kit.json.JsonSpan;
import io.headrace.kit.record.SentHeaders;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpHeaders;
import java.net.http.HttpTimeoutException;
import java.nio.charset.Charset;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;

/** What a server answered. {@code deadline} is by {@link System#nanoTime}, for the whole body. */
public record HttpAnswer(URI url, int status, HttpHeaders headers, Chunks chunks, long deadline)
        implements AutoCloseable {
    private static final Pattern CHARSET = Pattern.compile("(?i)charset=\"?([-\\w.:]+)");

    /** A server that asks for longer is more likely mistaken than down for that long. */
    private static final Duration LONGEST_PAUSE = Duration.ofHours(1);

    static HttpTimeoutException tooSlow(URI url) {
        return new HttpTimeoutException(
                Hosts.nameOf(url) + " did not answer in time. See to the server, or raise timeout.");
    }

    Optional<String> header(String name) {
        return headers.firstValue(name);
    }

    String contentType() {
        return header("content-type").orElse("").toLowerCase(Locale.ROOT);
    }

    Optional<Charset> charset() {
        return CHARSET.matcher(contentType())
                .results()
                .map(found -> found.group(1))
                .filter(name -> Character.isLetterOrDigit(name.charAt(0)) && Charset.isSupported(name))
                .map(Charset::forName)
                .findFirst();
    }

    /** The whole body, decompressed. Over the limit it throws a {@link HeadraceException}. */
    public byte[] body(Limits limits) throws IOException {
        TextBuffer body = new TextBuffer();
        int most = limits.maxRequestBytes();
        while (!chunks.hasEnded() && body.length() <= most) {
            if (!chunks.take(body, deadline - System.nanoTime())) {
                throw tooSlow(url);
            }
        }
        InputStream bytes = new ByteArrayInputStream(body.array(), 0, body.length());
        boolean isPacked = body.length() > 0
                && body.length() <= most
                && header("content-encoding").orElse("").equalsIgnoreCase("gzip");
        try (InputStream in = isPacked ? new GZIPInputStream(bytes) : bytes) {
            byte[] whole = in.readNBytes(most + 1);
            if (whole.length > most) {
                throw Records.tooLarge("The answer from " + Hosts.nameOf(url), limits);
            }
            return whole;
        }
    }

    /** The body as one JSON value on one line. Any other body is a {@link HeadraceException}. */
    TextBuffer json(byte[] body, Limits limits) throws IOException {
        InputStream text =
                Utf8Input.of(new ByteArrayInputStream(body), charset().orElse(UTF_8));
        JsonScanner scanner = new JsonScanner(limits.nesting());
        return JsonSpan.parse(text.readAllBytes(), scanner).write(new TextBuffer());
    }

    /** The status, and the first value of each header that may become an attribute. */
    Map<String, String> attributes(String prefix) {
        Map<String, String> attributes = new LinkedHashMap<>();
        headers.map().forEach((sent, values) -> {
            String name = sent.toLowerCase(Locale.ROOT);
            String whole = prefix.toLowerCase(Locale.ROOT) + name;
            if (!SentHeaders.isCredential(name)
                    && !SentHeaders.isNeverKept(whole)
                    && !SentHeaders.isActedOn(whole)
                    && !whole.equals("http-status")) {
                attributes.put(prefix + name, values.get(0));
            }
        });
        attributes.put("HTTP-Status", Integer.toString(status));
        return attributes;
    }

    /** What {@code Retry-After} asks for, in seconds or as a date, or zero. */
    public Duration retryAfter() {
        String text = header("retry-after").orElse("0").strip();
        try {
            Duration asked = text.matches("\\d{1,18}")
                    ? Duration.ofSeconds(Long.parseLong(text))
                    : Duration.between(
                            Instant.now(),
                            ZonedDateTime.parse(text, DateTimeFormatter.RFC_1123_DATE_TIME)
                                    .toInstant());
            return asked.compareTo(LONGEST_PAUSE) > 0 ? LONGEST_PAUSE : asked;
        } catch (DateTimeException e) {
            return Duration.ZERO;
        }
    }

    /** For a status line. The body is left out, since it may repeat a record or a secret. */
    public String describe() {
        String fix = switch (status) {
            case 401, 403 -> " Check the credentials.";
            case 404, 405 -> " Check the url and the method.";
            default -> status / 100 == 3 ? " Set url to where it redirects." : "";
        };
        return Hosts.nameOf(url) + " answered " + status + "." + fix;
    }

    /** For an error record, which is as private as the record itself. */
    RecordFault fault(byte[] body) {
        String said = new String(body, 0, Math.min(body.length, 1024), UTF_8).strip();
        return new RecordFault("HTTP_STATUS", describe() + (said.isEmpty() ? "" : " It said " + Names.quote(said)));
    }

    @Override
    public void close() {
        chunks.close();
    }
}
