package io.headrace.plugins.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.value.Document;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.Fields;
import io.headrace.engine.value.Value;
import io.headrace.kit.format.Format;
import io.headrace.kit.format.Records;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The body of one polled answer. */
final class Page {
    final HttpAnswer answer;

    private final HttpFeed feed;
    private final byte[] body;
    private @Nullable Fields document;

    Page(HttpFeed feed, HttpAnswer answer) throws IOException {
        this.feed = feed;
        this.answer = answer;
        this.body = answer.body(feed.inlet.limits());
    }

    Records records() throws IOException {
        FieldPath path = feed.config.records();
        if (path == null || body.length == 0) {
            return feed.read(feed.formatOf(answer), body, 0, body.length, answer.charset());
        }
        Document json = document().document();
        if (!json.find(path)) {
            throw new IOException("The answer from " + Hosts.nameOf(answer.url()) + " has no field " + path
                    + ". Set records to the field that holds them.");
        }
        boolean isNull = json.json().array()[json.start()] == 'n';
        return feed.read(
                Format.JSON, json.json().array(), json.start(), isNull ? json.start() : json.end(), Optional.of(UTF_8));
    }

    /** Looks for the mistakes in a config that would otherwise pass pages over in silence. */
    void check(Paging paging, boolean isFirst) throws IOException {
        FieldPath field = paging.field();
        if (field != null
                && isFirst
                && body.length > 0
                && !document().document().find(field)) {
            feed.inlet.warn("the first page has no field " + field
                    + ", and so counts as the last. If there are more, correct paging.field.");
        }
        boolean isCounted = field == null && paging.hasParameter();
        if (isCounted
                && feed.config.records() == null
                && feed.formatOf(answer) == Format.JSON
                && body.length > 0
                && document().json().array()[0] != '[') {
            throw new IOException("The answer from " + Hosts.nameOf(answer.url())
                    + " is not a list, so its pages would never end. Set records to the field that holds the list.");
        }
    }

    /** A field's text. It is empty if the field is missing, null or false. */
    String field(@Nullable FieldPath path) throws IOException {
        Value value = new Value();
        return path != null && body.length > 0 && document().get(path, value) && value.kind() != Value.Kind.BOOLEAN
                ? value.stringAsWritten()
                : "";
    }

    private Fields document() throws IOException {
        if (document == null) {
            document = new Fields();
            document.load().append(answer.json(body, feed.inlet.limits()));
        }
        return document;
    }
}
