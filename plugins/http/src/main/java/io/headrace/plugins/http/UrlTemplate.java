package io.headrace.plugins.http;

import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.RecordFault;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.Route;
import io.headrace.kit.PercentEncoding;
import io.headrace.kit.expression.Evaluator;
import io.headrace.kit.expression.Expression;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes a record's URL, in which the record's values cannot be taken for syntax. For one thread. */
final class UrlTemplate {
    private static final Pattern WHOLE_ORIGIN = Pattern.compile("(?s)[^:/?#]+://[^/?#]*[/?#](.*)");
    private static final Pattern DOT_SEGMENT = Pattern.compile("(?i)(^|/)(\\.|%2e){1,2}(/|$)");

    /** What people type into URLs although the standard has no place for it. */
    private static final Pattern LOOSE = Pattern.compile("[^!-~]+|[\"<>\\\\^`{|}]|%(?!\\p{XDigit}{2})");

    private final List<Expression> pieces;
    private final List<Evaluator> values;

    /** The records of a batch share a URL, and parsing it costs more than all else that is done for a record. */
    private String lastText = "";

    private @Nullable URI lastUri;

    UrlTemplate(Expression url) {
        this.pieces = url.pieces();
        this.values = pieces.stream().map(Expression::compile).toList();
    }

    /** The URL's scheme, host and port, unless a record has a say in them. A mistake is an {@link IllegalArgumentException}. */
    Optional<URI> fixedOrigin() {
        StringBuilder start = new StringBuilder();
        int fixed = 0;
        try {
            for (; fixed < pieces.size() && !pieces.get(fixed).needsRecord(); fixed++) {
                start.append(
                        values.get(fixed).evaluate(new FlowRecord(Route.NONE)).string());
            }
            return fixed == pieces.size() || WHOLE_ORIGIN.matcher(start).matches()
                    ? Optional.of(parse(start.toString()))
                    : Optional.empty();
        } catch (RecordFault fault) {
            throw new IllegalArgumentException(fault.getMessage(), fault);
        }
    }

    /** An expression at the very start gives the URL itself, or its beginning, and so is not encoded. */
    URI evaluate(FlowRecord record) {
        StringBuilder url = new StringBuilder();
        boolean isInPath = false;
        for (int i = 0; i < pieces.size(); i++) {
            String text = values.get(i).evaluate(record).stringAsWritten();
            boolean isValue = i > 0 && pieces.get(i).needsRecord();
            if (isValue && url.indexOf("?") < 0) {
                isInPath = true;
                if (text.isEmpty()) {
                    throw invalid(pieces.get(i)
                            + " is empty, so the url would name something else. Guard the step with 'when'.");
                }
            }
            url.append(isValue ? PercentEncoding.forUrl(text) : text);
        }
        URI uri = lastUri != null && lastText.contentEquals(url) ? lastUri : parse(url.toString());
        lastText = url.toString();
        lastUri = uri;
        if (isInPath && DOT_SEGMENT.matcher(uri.getPath()).find()) {
            throw invalid("The url's path would hold . or .., and so name something else. Guard the step with 'when'.");
        }
        return uri;
    }

    /** The URL with stars for whatever follows its host and comes from a variable or a file, since that may be a secret. */
    URI masked(FlowRecord record) {
        StringBuilder url = new StringBuilder();
        for (int i = 0; i < pieces.size(); i++) {
            int start = url.length();
            String text = values.get(i).evaluate(record).stringAsWritten();
            url.append(i > 0 && pieces.get(i).needsRecord() ? PercentEncoding.forUrl(text) : text);
            Matcher origin = WHOLE_ORIGIN.matcher(url);
            if (pieces.get(i).readsLocalValues() && origin.matches() && origin.start(1) < url.length()) {
                url.replace(Math.max(start, origin.start(1)), url.length(), "***");
            }
        }
        return parse(url.toString());
    }

    /** The messages leave the URL out, since it may hold a secret. */
    static URI parse(String text) {
        URI uri;
        try {
            uri = new URI(tidy(text));
        } catch (URISyntaxException e) {
            throw invalid("The url is malformed: " + e.getReason() + ". Write it like https://host/path.");
        }
        if (!String.valueOf(uri.getScheme()).matches("(?i)https?") || uri.getHost() == null || uri.getPort() > 65_535) {
            throw invalid("The url has no http or https scheme, or no sound host. Write it like https://host/path.");
        }
        if (uri.getRawUserInfo() != null) {
            throw invalid("The url holds a user name. Move it to the settings user and password.");
        }
        return uri;
    }

    /** Follows a link as a browser does. {@link URI#resolve} alone drops the path's last step before a bare query. */
    static URI resolve(URI base, String link) {
        String tidy = tidy(link);
        try {
            return parse(base.resolve(tidy.startsWith("?") ? base.getRawPath() + tidy : tidy)
                    .toString());
        } catch (IllegalArgumentException e) {
            throw invalid("The server's link is not a URL. Check the paging settings.");
        }
    }

    /** Sets a query parameter, in place of any that has its name. */
    static URI with(URI url, String name, String value) {
        String prefix = PercentEncoding.forUrl(name) + "=";
        String query = Stream.concat(
                        Stream.of(requireNonNullElse(url.getRawQuery(), "").split("&", -1))
                                .filter(pair ->
                                        !pair.isEmpty() && !pair.startsWith(prefix) && !pair.startsWith(name + "=")),
                        Stream.of(prefix + PercentEncoding.forUrl(value)))
                .collect(Collectors.joining("&"));
        return URI.create(url.getScheme() + "://" + url.getRawAuthority() + url.getRawPath() + "?" + query);
    }

    private static String tidy(String text) {
        return LOOSE.matcher(text.strip()).replaceAll(found -> PercentEncoding.forUrl(found.group()));
    }

    private static RecordFault invalid(String causeAndFix) {
        return new RecordFault("HTTP_URL_INVALID", causeAndFix);
    }
}
