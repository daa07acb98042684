package io.headrace.plugins.salesforce;

import io.headrace.engine.io.Documents;
import io.headrace.kit.RetryLater;
import io.headrace.kit.json.JsonSpan;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Requests to the org's instance, with the token renewed as needed and within the org's daily limit on requests. */
final class RestApi {
    /** The limit is over a rolling day, so room comes back slowly. Each try uses one request to learn of it. */
    private static final Duration PAUSE_AT_LIMIT = Duration.ofMinutes(10);

    private static final Pattern USAGE = Pattern.compile("(?:^|[\\s,;])api-usage=(\\d{1,15})/(\\d{1,15})");

    private final Session session;
    private final String root;
    private final int maxApiPercent;
    private long used;
    private long allowed;
    private Instant lastAnswerAt = Instant.now();
    private long lastAnswerNanos = System.nanoTime();

    /** With a {@code maxApiPercent} of 100, only Salesforce enforces the limit. */
    RestApi(Org org, int maxApiPercent) throws IOException {
        this.session = new Session(org);
        this.root = "/services/data/v" + org.apiVersion();
        this.maxApiPercent = maxApiPercent;
    }

    Session session() {
        return session;
    }

    /** The time by the clock of Salesforce's last answer, which is up to a second behind and never ahead. */
    Instant now() {
        return lastAnswerAt.plusNanos(System.nanoTime() - lastAnswerNanos);
    }

    /** How much of the daily limit was used at the last answer, as a clause for a probe's result. */
    String usage() {
        return allowed == 0 ? "" : "; %d of %d daily API requests are used".formatted(used, allowed);
    }

    /** {@code path} starts below the API's version. The reply may be a failure. */
    Reply get(String path, String accept) throws IOException {
        return send(path, request -> request.header("Accept", accept));
    }

    JsonSpan getJson(String path, String fix) throws IOException {
        return require(get(path, "application/json"), fix).json();
    }

    JsonSpan postJson(String path, Map<String, Object> body, String fix) throws IOException {
        Reply reply = send(
                path,
                request -> request.header("Content-Type", "application/json")
                        .POST(HttpRequest.BodyPublishers.ofString(Documents.write(body))));
        return require(reply, fix).json();
    }

    /** Returns a reply that is a success. {@code fix} is for the failures that are particular to the request. */
    Reply require(Reply reply, String fix) throws IOException {
        if (reply.isOk()) {
            return reply;
        }
        String cause = "the request fails (" + reply.complaint() + "). ";
        if (reply.errorCode().equals("REQUEST_LIMIT_EXCEEDED")) {
            throw new RetryLater(
                    describe(cause + "Wait for the limit to free up, poll less often, or have Salesforce raise it."),
                    PAUSE_AT_LIMIT);
        }
        if (reply.status() >= 500) {
            throw new RetryLater(describe(cause + "Check the org's status at Salesforce."), Duration.ofSeconds(10));
        }
        boolean isDenied = reply.status() == 401 || reply.status() == 403;
        throw refusal(cause
                + (isDenied
                        ? "Give the app the OAuth scope api, and its user the permission API Enabled and access to the object."
                        : fix));
    }

    /** A failure that lasts until someone changes the config or the org. */
    RetryLater refusal(String causeAndFix) {
        return new RetryLater(describe(causeAndFix), Session.PAUSE_AFTER_REFUSAL);
    }

    private String describe(String causeAndFix) {
        return Reply.nameOf(session.instance()) + ": " + session.conceal(causeAndFix);
    }

    private Reply send(String path, UnaryOperator<HttpRequest.Builder> details) throws IOException {
        if (maxApiPercent < 100 && allowed > 0 && used * 100 >= allowed * maxApiPercent) {
            throw new RetryLater(
                    describe(
                            "the org has used %d%% or more of its %d daily API requests. Wait for the limit to free up, or raise maxApiPercent."
                                    .formatted(maxApiPercent, allowed)),
                    PAUSE_AT_LIMIT);
        }
        Reply reply = sendOnce(path, details);
        if (reply.status() == 401) {
            session.renew();
            reply = sendOnce(path, details);
        }
        Matcher usage = USAGE.matcher(reply.header("Sforce-Limit-Info"));
        if (usage.find()) {
            used = Long.parseLong(usage.group(1));
            allowed = Long.parseLong(usage.group(2));
        }
        if (!reply.header("Date").isEmpty()) {
            lastAnswerAt = DateTimeFormatter.RFC_1123_DATE_TIME.parse(reply.header("Date"), Instant::from);
            lastAnswerNanos = System.nanoTime();
        }
        return reply;
    }

    /** No address in an answer is ever followed, so the token goes only to the instance. */
    private Reply sendOnce(String path, UnaryOperator<HttpRequest.Builder> details) throws IOException {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(session.instance() + root + path))
                .header("Authorization", "Bearer " + session.token());
        return Reply.to(details.apply(request).build(), session.trusted(), Reply.QUERY_TIMEOUT);
    }
}
