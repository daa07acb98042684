package io.headrace.plugins.salesforce;

import io.headrace.testkit.Origin;
import io.headrace.testkit.Relay;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** The stand-in's Account object, for a {@code salesforce-query} source. Its rows share one offset, and a page has seven. */
final class Accounts extends Origin {
    final StandInOrg org = new StandInOrg();
    private final boolean isBulk;

    Accounts(boolean isBulk) throws IOException {
        this.isBulk = isBulk;
        relay = new Relay(org.port());
    }

    @Override
    public String keys() {
        return "type: salesforce-query, %s, object: Account, fields: [n], bulk: %b, pageSize: 7, interval: 50ms"
                .formatted(StandInOrg.login(address()), isBulk);
    }

    @Override
    public boolean isExact() {
        return true;
    }

    @Override
    public boolean takesAnyText() {
        return false;
    }

    @Override
    public void send(List<String> bodies) {
        numbers(bodies).forEach(org::insert);
    }

    @Override
    public Map<String, String> attributes() {
        return Map.of("salesforce.sobjectType", "Account");
    }

    @Override
    public Map<String, String> mistakes() {
        return Map.of(
                keys().replace(StandInOrg.SECRET, WRONG_SECRET),
                "Check clientId and clientSecret",
                keys() + ", refreshToken: " + WRONG_SECRET,
                "replace refreshToken",
                keys().replace("Account", "Acount"),
                "no object Acount",
                keys().replace("[n]", "[Salary]"),
                "field-level security",
                keys() + ", where: 'n LIKES 3'",
                "Check where",
                keys() + ", initialOffset: \"0 OR n > 0\"",
                "Write initialOffset like",
                keys() + ", offsetField: IsDeleted",
                "cannot be an offset");
    }

    @Override
    public void close() throws IOException {
        super.close();
        org.close();
    }
}
