package io.headrace.plugins.http.elasticsearch;

import io.headrace.engine.Names;
import io.headrace.engine.RecordFault;
import io.headrace.engine.value.JsonText;
import io.headrace.engine.value.TextBuffer;
import java.util.Locale;
import java.util.regex.Pattern;

/** Where a document is. {@code routing} is empty if the id chooses the shard. */
record DocumentAddress(String index, String id, String routing) {
    /** Besides being the server's rule, this keeps a record's text from naming several indexes in a truncate's URL. */
    private static final Pattern INDEX = Pattern.compile("(?![-_+]|\\.\\.?$)[^\\\\/*?\"<>|,#: \\p{Cntrl}]{1,255}");

    /** Returns the name, or throws a {@link RecordFault} if no index can have it. */
    static String requireIndex(String name) {
        if (!INDEX.matcher(name).matches() || !name.equals(name.toLowerCase(Locale.ROOT))) {
            throw new RecordFault(
                    "ELASTICSEARCH_INDEX",
                    Names.quote(name)
                            + " cannot be the name of an index. Set index to a name in lower case that does not start"
                            + " with - _ or +, and has no space and none of \\ / * ? \" < > | , # :");
        }
        return name;
    }

    /** Appends the members that name the document in a request, without braces. */
    TextBuffer appendMembers(TextBuffer out) {
        JsonText.quote(index, out.append("\"_index\":"));
        JsonText.quote(id, out.append(",\"_id\":"));
        return routing.isEmpty() ? out : JsonText.quote(routing, out.append(",\"routing\":"));
    }
}
