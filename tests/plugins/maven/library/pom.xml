<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>com.acme</groupId><artifactId>parent</artifactId><version>1.0</version></parent>
  <artifactId>library</artifactId>

  <dependencies>
    <dependency>
      <groupId>junit</groupId>
      <artifactId>junit</artifactId>
      <version>4.13.2</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>dev.nestedvm</groupId>
        <artifactId>nestedvm-maven-plugin</artifactId>
        <executions>
          <execution>
            <configuration>
              <sources combine.self="override">
                <source>
                  <file>first.elf</file>
                  <className>com.acme.generated.First</className>
                  <exports><export>ans*</export></exports>
                  <faithfulFrames>true</faithfulFrames>
                  <lineNumbers>false</lineNumbers>
                </source>
                <source><file>second.elf</file></source>
                <source>
                  <file>second.elf</file>
                  <className>com.acme.generated.Readable</className>
                  <emit>java</emit>
                </source>
              </sources>
            </configuration>
          </execution>
          <execution>
            <id>for tests</id>
            <goals><goal>test-translate</goal></goals>
            <configuration>
              <sources><source>third.elf</source></sources>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
