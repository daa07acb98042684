package io.headrace.plugins.http;

import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.config.Setting;
import io.headrace.engine.value.FieldPath;
import java.net.URI;
import java.net.URL;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** How a source gets from one page to the next. */
public record Paging(
        @Setting(
                doc =
                        "Where the next page comes from: the Link header, a url or a cursor in a field, a page number, or an offset in records.")
        By by,

        @Setting(doc = "For url and cursor, the field of the answer that holds it.", optional = true) @Nullable
        FieldPath field,

        @Setting(
                doc = "For cursor, page and offset, the query parameter that carries it. Left out, it is that word.",
                optional = true)
        @Nullable
        String parameter,

        @Setting(doc = "The first page or offset. Left out, it is 1 or 0.", optional = true, min = "0") @Nullable
        Integer start,

        @Setting(
                doc = "Whether each round reads all pages again, rather than go on where the last one ended.",
                fallback = "false")
        boolean fromStart) {
    private static final Pattern LINK = Pattern.compile("<([^>]*)>((?:[^<\"]++|\"[^\"]*+\")*+)");
    private static final Pattern NEXT =
            Pattern.compile("(?i);\\s*rel\\s*=\\s*(next\\s*(?:[;,]|$)|\"(?:[^\"]*\\s)?next[\\s\"])");

    /** A way of paging. */
    public enum By {
        LINK,
        URL,
        CURSOR,
        PAGE,
        OFFSET
    }

    public Paging {
        if ((by == By.URL || by == By.CURSOR) != (field != null)) {
            throw new IllegalArgumentException(
                    "paging by url or cursor needs a field, such as /next, and the other ways have none.");
        }
        Optional.ofNullable(field).ifPresent(FieldPath::requireSingle);
    }

    boolean hasParameter() {
        return by != By.LINK && by != By.URL;
    }

    /** What stands for the first page. */
    String first() {
        return by == By.PAGE || by == By.OFFSET
                ? Integer.toString(requireNonNullElse(start, by == By.PAGE ? 1 : 0))
                : "";
    }

    URI locate(URI base, String page) {
        return page.isEmpty()
                ? base
                : !hasParameter()
                        ? UrlTemplate.parse(page)
                        : UrlTemplate.with(
                                base, requireNonNullElse(parameter, by.name().toLowerCase(Locale.ROOT)), page);
    }

    /** What stands for the page after this one, or is empty if there is none. */
    String next(String page, int records, HttpAnswer answer, String inField) {
        return switch (by) {
            case LINK ->
                answer.headers().allValues("link").stream()
                        .flatMap(header -> LINK.matcher(header).results())
                        .filter(link -> NEXT.matcher(link.group(2)).find())
                        .map(link ->
                                UrlTemplate.resolve(answer.url(), link.group(1)).toString())
                        .findFirst()
                        .orElse("");
            case URL ->
                inField.isEmpty()
                        ? ""
                        : UrlTemplate.resolve(answer.url(), inField).toString();
            case CURSOR -> inField;
            case PAGE, OFFSET ->
                records == 0 ? "" : Long.toString(Long.parseLong(page) + (by == By.PAGE ? 1 : records));
        };
    }
}
