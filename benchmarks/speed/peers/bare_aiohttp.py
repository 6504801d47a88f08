"""URL CALLS CONNECTIONS: post a prompt, take the text from the reply, and do nothing with it."""

import asyncio
import sys

import aiohttp


async def main(url: str, calls: int, connections: int) -> None:
    waiting = iter(range(calls))

    async def post(session: aiohttp.ClientSession) -> None:
        for number in waiting:
            messages = [{"role": "user", "content": f"Recommend 10 films to user {number}."}]
            body = {"model": "mock", "messages": messages}
            async with session.post(f"{url}/v1/chat/completions", json=body) as response:
                assert (await response.json())["choices"][0]["message"]["content"]

    async with aiohttp.ClientSession() as session:
        await asyncio.gather(*(post(session) for _ in range(connections)))


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3])))
