package io.headrace.plugins.http;

import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.value.JsonText;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Value;
import io.headrace.kit.PercentEncoding;
import io.headrace.kit.expression.Evaluator;
import io.headrace.kit.expression.Expression;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** Makes a request's body, with each of a record's values escaped as the content type needs. For one thread. */
final class BodyTemplate {
    private final List<Expression> pieces;
    private final List<Evaluator> values;

    BodyTemplate(Expression body) {
        this.pieces = body.pieces();
        this.values = pieces.stream().map(Expression::compile).toList();
    }

    /** A lone expression is the body as it is. */
    byte[] evaluate(FlowRecord record, String contentType) {
        String type = contentType.toLowerCase(Locale.ROOT);
        TextBuffer body = new TextBuffer();
        boolean isInString = false;
        for (int i = 0; i < pieces.size(); i++) {
            Value value = values.get(i).evaluate(record);
            String text =
                    value.isContainer() ? value.writeJson(new TextBuffer()).toString() : value.stringAsWritten();
            if (pieces.size() == 1 || !pieces.get(i).needsRecord()) {
                body.append(text);
                isInString ^= text.replaceAll("(?s)\\\\.|[^\"]", "").length() % 2 == 1;
            } else if (type.contains("json") && isInString) {
                TextBuffer quoted = JsonText.quote(text, new TextBuffer());
                body.append(quoted.array(), 1, quoted.length() - 1);
            } else if (type.contains("json")) {
                value.writeJson(body);
            } else if (type.contains("urlencoded")) {
                body.append(PercentEncoding.forUrl(text));
            } else if (type.contains("xml") || type.contains("html")) {
                body.append(Pattern.compile("[&<>\"']")
                        .matcher(text)
                        .replaceAll(found -> "&#" + (int) found.group().charAt(0) + ";"));
            } else {
                body.append(text);
            }
        }
        return Arrays.copyOf(body.array(), body.length());
    }
}
