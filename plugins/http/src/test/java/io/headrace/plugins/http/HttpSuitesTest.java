package io.headrace.plugins.http;

import io.headrace.rig.Web;
import io.headrace.testkit.SourceSuite;
import io.headrace.testkit.TargetSuite;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.extension.RegisterExtension;

class HttpSuitesTest {
    @RegisterExtension
    final Web web = new Web();

    @Nested
    class Source extends SourceSuite<WebService.Polled> {
        @Override
        protected WebService.Polled newOrigin() throws Exception {
            return new WebService.Polled(web);
        }
    }

    @Nested
    class Target extends TargetSuite<WebService.Posted> {
        @Override
        protected WebService.Posted newDestination() throws Exception {
            return new WebService.Posted(web);
        }
    }
}
