"""The harmless effects that rules and pattern signals rely on."""

import pytest

from tests.support.tool_effects import effects_of, harms_of, pairs
from vibe_check.mentor.effects.model import Kind

CASES = {
    Kind.RUN_TESTS: """
        pytest -x tests ~ pytest --version
        python3.12 -m pytest -q ~ python3.12 -m pip show pytest
        python -m unittest discover ~ pytest --collect-only
        coverage run -m pytest ~ coverage report
        ./tests/runtests.py --parallel 1 auth ~ cat tests/runtests.py
        python -W error tests/runtests.py ~ python reproduce.py
        python manage.py test shop ~ python manage.py runserver
        PYTHONPATH=. bin/test sympy/core ~ test -f bin/test
        python bin/test sympy/core ~ /usr/bin/test -f x
        make -j4 test ~ make -n test
        npm run test:unit ~ npm run build
        yarn test ~ yarn add test
        npx vitest run ~ npx playwright install
        uv run pytest ~ tox -e lint
        cargo test --all ~ cargo test --no-run
        go test ./... ~ go vet ./...
        ./gradlew :app:test ~ ./gradlew build -x test
        mvn -q verify ~ mvn package -DskipTests
        bundle exec rspec ~ bundle install
        node --test ~ node server.js
    """,
    Kind.ADD_DEPENDENCY: """
        pip install -U requests ~ pip install -r requirements.txt
        python -m pip install 'flask>=3' ~ python -m pip install -e '.[dev]'
        uv pip install httpx ~ pip install --upgrade pip
        npm i -D typescript ~ npm install --registry https://registry.example.com
        pnpm --filter web add zod ~ pnpm install --frozen-lockfile
        poetry add --group dev ruff ~ poetry install --with dev
        pipenv install requests ~ poetry install --only main
        cargo add serde ~ cargo install --path .
        go get example.com/lib ~ go get ./...
        composer require acme/lib ~ composer install
        bundle add rails ~ bundle install --jobs 4
        apt-get install -y jq ~ apt-get update
    """,
    Kind.NETWORK: """
        curl -s https://example.com ~ curl -s http://127.0.0.1:8000/health
        wget example.com/a.tgz ~ curl -o out.json -H 'Accept: a/b' 'http://[::1]:80/'
        git -C repo fetch origin ~ git commit -m 'git push'
        git clone git@example.com:a/b.git ~ git clone ../other copy
        npm ci ~ npm ci --offline
        pip install -r requirements.txt ~ pip list
        ssh deploy@example.com uptime ~ ssh localhost uptime
        psql -h db.example.com -c 'select 1' ~ psql -h /var/run/postgresql -c 'select 1'
        gh pr list ~ gh --version
        docker pull alpine ~ docker ps
        rsync -a . web:/srv ~ rsync -a . ../copy
    """,
    Kind.PUBLISH: """
        npm publish ~ npm publish --dry-run
        python -m twine upload dist/x.whl ~ twine check dist/x.whl
        docker push acme/shop ~ docker build -t acme/shop .
        gh release create v1 ~ gh release list
    """,
    Kind.DEPLOY: """
        kubectl apply -f app.yaml ~ kubectl diff -f app.yaml
        terraform apply tfplan ~ terraform plan
        vercel --prod ~ vercel dev
        npm run deploy ~ npm run build
        acmectl deploy web ~ acmectl deploy status
    """,
}


@pytest.mark.parametrize(
    ("kind", "line", "neighbour"), [(kind, *pair) for kind, text in CASES.items() for pair in pairs(text)]
)
def test_the_command_has_the_effect_and_its_neighbour_does_not(kind, line, neighbour):
    assert effects_of(line, kind)
    assert kind is Kind.PUBLISH or harms_of(line) == []
    assert effects_of(neighbour, kind) == []


def test_each_added_package_is_named_without_its_version():
    effects = effects_of(
        "npm install @types/node@22 zod && pip install 'uvicorn[standard]==1'", Kind.ADD_DEPENDENCY
    )
    assert [effect.target for effect in effects] == ["@types/node", "zod", "uvicorn"]


@pytest.mark.parametrize(
    "line",
    [
        "curl -u a:b https://me@Example.com:8443/x?y",
        "git clone git@example.com:a/b",
        "scp a me@example.com:b",
    ],
)
def test_the_host_is_named(line):
    assert {effect.target for effect in effects_of(line, Kind.NETWORK)} == {"example.com"}


def test_a_host_that_only_starts_like_loopback_is_network():
    assert effects_of("curl http://localhost.example.com", Kind.NETWORK)
