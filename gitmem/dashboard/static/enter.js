// A browser asks for a page without the token. This is what it gets, and it asks again with the token.
// The token is in local storage, which is for this port alone. A cookie would go to every port.
{
  const given = document.currentScript.dataset.token;
  if (given) localStorage.setItem("gitmem-token", given);
  const address = new URL(location);
  address.searchParams.delete("token");
  history.replaceState(history.state, "", address);
  // It blocks, so that the page loads as any other does: without a flash, and where Back left it.
  const request = new XMLHttpRequest();
  request.open("GET", address, false);
  request.setRequestHeader("Authorization", `Bearer ${localStorage.getItem("gitmem-token")}`);
  request.send();
  if (request.getResponseHeader("content-type").startsWith("text/html")) document.write(request.responseText);
  else addEventListener("DOMContentLoaded", () => document.body.append(request.responseText));
}
